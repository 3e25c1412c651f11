#include "mpitwin/topology/mesh/mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/mesh/shortest_paths.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

struct Mesh : WiredRouting {
  Route route(const Topology& topology, HostId from, HostId to) const override {
    Route cables = over_cables(topology, from, to);
    if (!adapts) return cables;
    Route route;
    route.reserve(2 * cables.size());
    for (const Hop hop : cables) {
      const auto pooled = pools.find(hop.link);
      if (pooled == pools.end()) {
        route.push_back(hop);
        continue;
      }
      for (const Hop each : pooled->second)
        route.push_back(topology.hop(each.link, each.down != hop.down));
    }
    return route;
  }

  Route over_cables(const Topology& topology, HostId from, HostId to) const {
    if (base) {
      Route route = base->route(topology, from, to);
      const auto has_failed = [this](Hop hop) {
        return std::ranges::binary_search(failed, hop.link);
      };
      if (std::ranges::none_of(route, has_failed)) return route;
    }
    return paths->route(topology, from, to);
  }

  const Shape* shape() const override { return base.get(); }
  Wiring wiring(const Topology& /*topology*/) const override { return *wires; }

  std::shared_ptr<const Wiring> wires;
  std::shared_ptr<const Shape> base;
  std::shared_ptr<const ShortestPaths> paths;
  /// Ascending.
  std::vector<LinkId> failed;

  bool adapts = false;
  /// What takes the place of a cable that is crossed upwards.
  std::unordered_map<LinkId, Route> pools;
  /// The links that were added for that, each with its first cable; itself if it is out of use.
  std::map<LinkId, LinkId> added;
};

const Mesh* mesh_in(const Topology& topology) {
  return dynamic_cast<const Mesh*>(topology.routing.get());
}

std::shared_ptr<const Shape> shared_shape(const Topology& topology) {
  if (const Mesh* const mesh = mesh_in(topology)) return mesh->base;
  const Shape* const shape = topology.routing->shape();
  return shape == nullptr ? nullptr : std::shared_ptr<const Shape>(topology.routing, shape);
}

void retire_pools(Topology& topology, Mesh& mesh) {
  for (auto& [id, cable] : mesh.added) {
    topology.link(id).name = fmt::format("mpitwin:unused-{}", id);
    cable = id;
  }
  mesh.pools.clear();
}

class PoolMaker {
 public:
  PoolMaker(Topology& topology, Mesh& mesh) : topology_(topology), mesh_(mesh) {
    for (const auto& [id, cable] : mesh.added) spare_.push_back(id);
    std::vector<int> cables_of_host(topology.hosts().size());
    for (const Wiring::Cable& cable : mesh.wires->cables) {
      if (cable.tier == host_tier && mesh.wires->is_host(cable.from))
        ++cables_of_host[at(cable.from)];
    }
    // A few storage hosts with two ports do not make a second rail.
    std::ranges::sort(cables_of_host);
    rails_ = std::max(cables_of_host[cables_of_host.size() / 2], 1);
  }

  void make() {
    std::vector<std::pair<const Wiring::Cable*, std::vector<Seat>>> seats;
    for (const Wiring::Cable& cable : mesh_.wires->cables) {
      if (cable.has_failed || cable.from == cable.to) continue;
      seats.emplace_back(&cable, seats_of(cable));
      for (const Seat& seat : seats.back().second) seat.pool->cables.push_back(cable.link);
    }
    const auto is_shared = [](const Seat& seat) { return seat.pool->cables.size() > 1; };
    for (const auto& [cable, its_seats] : seats) {
      if (std::ranges::none_of(its_seats, is_shared)) continue;
      Route& route = mesh_.pools[cable->link] = {{pipe_like(*cable)}};
      for (const Seat& seat : its_seats) route.push_back({link_of(*seat.pool), seat.enters});
    }
  }

 private:
  struct Pool {
    std::string name;
    std::vector<LinkId> cables;
    LinkId link = none;
  };
  struct Seat {
    Pool* pool = nullptr;
    bool enters = false;
  };

  std::vector<Seat> seats_of(const Wiring::Cable& cable) {
    std::vector<Seat> seats;
    const Sides sides = sides_of(cable, *mesh_.wires, topology_);
    for (const std::vector<int>* side : {&sides.from, &sides.to}) {
      if (side->empty()) continue;
      const int owner = side->back();
      Pool& pool = pools_[{false, owner, cable.tier}];
      if (pool.name.empty()) {
        pool.name = fmt::format("all {} of {}", cable.tier,
                                owner < 0 ? topology_.host(owner + mesh_.wires->host_count).name
                                          : topology_.switch_at(owner).name);
      }
      seats.push_back({&pool, side == &sides.to});
    }
    if (cable.plane == none) return seats;
    Pool& plane = pools_[{true, cable.plane, cable.tier}];
    if (plane.name.empty()) plane.name = fmt::format("all {} at {}", cable.tier, cable.plane);
    seats.push_back({&plane, false});
    return seats;
  }

  LinkId add(Link link, LinkId cable) {
    if (const int nth = ++names_[link.name]; nth > 1) link.name += fmt::format(" #{}", nth);
    LinkId id = none;
    if (reused_ < spare_.size()) {
      topology_.link(id = spare_[reused_++]) = std::move(link);
    } else {
      id = topology_.add_link(std::move(link));
    }
    mesh_.added[id] = cable;
    return id;
  }

  LinkId link_of(Pool& pool) {
    if (pool.link != none) return pool.link;
    Link sum{.name = pool.name, .sharing = topology_.link(pool.cables.front()).sharing};
    for (const LinkId id : pool.cables) sum.bandwidth += topology_.link(id).bandwidth;
    return pool.link = add(std::move(sum), pool.cables.front());
  }

  LinkId pipe_like(const Wiring::Cable& cable) {
    const Link link = topology_.link(cable.link);
    const auto [entry, is_new] = pipes_.try_emplace({cable.tier, link.bandwidth, link.latency});
    if (is_new) {
      entry->second =
          add({"any " + cable.tier, rails_ * link.bandwidth, link.latency, Sharing::fat_pipe},
              cable.link);
    }
    return entry->second;
  }

  Topology& topology_;
  Mesh& mesh_;
  /// One flow is striped over so many cables.
  int rails_ = 1;
  std::vector<LinkId> spare_;
  std::size_t reused_ = 0;
  std::map<std::string, int> names_;
  /// By whether it is a plane's, its owner or plane, and its tier.
  std::map<std::tuple<bool, int, std::string>, Pool> pools_;
  std::map<std::tuple<std::string, double, double>, LinkId> pipes_;
};

/// Marks the cables that `what` names, and returns whether there are any.
bool mark_failed(Wiring& wiring, const Topology& topology, const std::string& what) {
  bool found = false;
  for (Wiring::Cable& cable : wiring.cables) {
    const std::string& from = wiring.name_of(topology, cable.from);
    const std::string& to = wiring.name_of(topology, cable.to);
    if (what == topology.link(cable.link).name || (what == from && !wiring.is_host(cable.from)) ||
        (what == to && !wiring.is_host(cable.to)))
      found = cable.has_failed = true;
    if (!found && !cable.has_failed &&
        (what == fmt::format("{}--{}", from, to) || what == fmt::format("{}--{}", to, from)))
      return cable.has_failed = true;
  }
  return found;
}

}  // namespace

void route_over(Topology& topology, Wiring wiring, std::shared_ptr<const Shape> shape) {
  auto mesh = std::make_shared<Mesh>();
  for (const Wiring::Cable& cable : wiring.cables) {
    if (cable.has_failed) mesh->failed.push_back(cable.link);
  }
  std::ranges::sort(mesh->failed);
  if (!shape) {
    assign_uplinks(wiring, topology);
  } else if (!mesh->failed.empty()) {
    const auto has_failed = [&mesh](LinkId id) {
      return std::ranges::binary_search(mesh->failed, id);
    };
    for (HostId id = 0; id < wiring.host_count; ++id)
      std::erase_if(topology.host(id).uplinks, has_failed);
    for (SwitchId id = 0; id < count_of(topology.switches()); ++id)
      std::erase_if(topology.switch_at(id).uplinks, has_failed);
  }
  if (!shape || !mesh->failed.empty()) mesh->paths = std::make_shared<ShortestPaths>(wiring);
  if (const Mesh* const earlier = mesh_in(topology)) mesh->added = earlier->added;
  mesh->wires = std::make_shared<Wiring>(std::move(wiring));
  mesh->base = std::move(shape);
  retire_pools(topology, *mesh);
  topology.routing = std::move(mesh);
}

void route_over_own_wiring(Topology& topology) {
  route_over(topology, wiring_of(topology), shared_shape(topology));
}

bool is_mesh(const Topology& topology) { return mesh_in(topology) != nullptr; }

void set_adaptive(Topology& topology, bool is_adaptive) {
  if (!is_mesh(topology)) {
    if (!is_adaptive) return;
    route_over_own_wiring(topology);
  }
  auto mesh = std::make_shared<Mesh>(*mesh_in(topology));
  retire_pools(topology, *mesh);
  mesh->adapts = is_adaptive;
  if (is_adaptive) PoolMaker(topology, *mesh).make();
  topology.routing = std::move(mesh);
}

bool is_adaptive(const Topology& topology) {
  return is_mesh(topology) && mesh_in(topology)->adapts;
}

void refresh_pools(Topology& topology) {
  if (is_adaptive(topology)) set_adaptive(topology, true);
}

Route static_route(const Topology& topology, HostId from, HostId to) {
  return from != to && is_adaptive(topology) ? mesh_in(topology)->over_cables(topology, from, to)
                                             : topology.route(from, to);
}

LinkId cable_behind(const Topology& topology, LinkId id) {
  const Mesh* const mesh = mesh_in(topology);
  if (mesh == nullptr) return id;
  const auto found = mesh->added.find(id);
  return found == mesh->added.end() ? id : found->second;
}

bool has_failures(const Topology& topology) {
  return is_mesh(topology) && !mesh_in(topology)->failed.empty();
}

void fail(Topology& topology, const std::string& what) {
  Wiring wiring = wiring_of(topology);
  if (!mark_failed(wiring, topology, what)) {
    std::vector<std::string> names = transformed(wiring.switches, &Wiring::Box::name);
    if (names.empty() || what.find("--") != std::string::npos) {
      for (const Wiring::Cable& cable : wiring.cables) {
        names.push_back(fmt::format("{}--{}", wiring.name_of(topology, cable.from),
                                    wiring.name_of(topology, cable.to)));
      }
    }
    throw InputError(
        fmt::format("the platform has no switch or working cable '{}'; the nearest is '{}'", what,
                    nearest(what, names)));
  }
  const bool adapts = is_adaptive(topology);
  route_over(topology, std::move(wiring), shared_shape(topology));
  set_adaptive(topology, adapts);
}

}  // namespace mpitwin::topology
