#include "mpitwin/analysis/diagnose/survey/fabric.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/reshape.hpp"

namespace mpitwin::diagnose {
namespace {

/// A site's own list of cables, all of which lead upwards, is diagnosed as the tree of its tiers.
bool is_a_graph_of_tiers(const topology::Topology& platform) {
  return topology::is_mesh(platform) && platform.routing->shape() == nullptr &&
         std::ranges::all_of(topology::wiring_of(platform).cables, [](const auto& cable) {
           return cable.tier == topology::host_tier || cable.tier.starts_with("uplink");
         });
}

using topology::Topology;

Rating in_a_row(const Rating& a, const Rating& b) {
  return {a.latency + b.latency, std::max(a.byte_time, b.byte_time)};
}

/// Cuts a tree with one uplink an element down to the switches at which the job's routes fork.
class Pruning {
 public:
  Pruning(const Topology& tree, const std::vector<topology::HostId>& hosts)
      : tree_(tree),
        branches_(tree.switches().size()),
        depth_(branches_.size()),
        element_(branches_.size(), none) {
    for (const topology::HostId host : hosts) {
      int above = tree.host(host).parent;
      while (above != none && ++branches_[at(above)] == 1) above = tree.switch_at(above).parent;
    }
    int next = count_of(hosts);
    for (int id = 0; id < count_of(branches_); ++id) {
      if (id > 0) depth_[at(id)] = depth_[at(tree.switch_at(id).parent)] + 1;
      if (branches_[at(id)] > 1 || (id == 0 && hosts.size() < 2)) element_[at(id)] = next++;
    }
  }

  bool keeps(topology::SwitchId id) const { return element_[at(id)] != none; }

  Rating rating(const std::vector<topology::LinkId>& links) const {
    Rating all;
    for (const topology::LinkId id : links) {
      if (id == none) continue;
      const topology::Link& link = tree_.link(id);
      all = in_a_row(all, {tree_.latencies_assumed ? 0 : link.latency,
                           tree_.bandwidths_assumed ? 0 : 1 / link.bandwidth});
    }
    return all;
  }

  Element element(std::string name, topology::SwitchId above,
                  const std::vector<topology::LinkId>& uplinks) const {
    Element made{.name = std::move(name),
                 .depth = above == none ? 0 : depth_[at(above)] + 1,
                 .uplink = rating(uplinks)};
    for (; above != none && !keeps(above); above = tree_.switch_at(above).parent) {
      const topology::Switch& passed = tree_.switch_at(above);
      made.uplink =
          in_a_row(made.uplink, in_a_row(rating({passed.backbone}), rating(passed.uplinks)));
    }
    if (above != none) made.parent = element_[at(above)];
    return made;
  }

 private:
  const Topology& tree_;
  std::vector<int> branches_;
  std::vector<int> depth_;
  std::vector<int> element_;
};

}  // namespace

int Fabric::common_switch(int a, int b) const {
  a = parent(a);
  b = parent(b);
  while (a != b) {
    int& lower = a > b ? a : b;
    lower = parent(lower);
  }
  return a;
}

std::vector<int> Fabric::uplinks_between(int a, int b) const {
  std::vector<int> crossed;
  const int top = common_switch(a, b);
  for (int element : {a, b}) {
    for (; element != top; element = parent(element)) crossed.push_back(element);
  }
  return crossed;
}

Crossings Fabric::crossings(const std::vector<Meeting>& flows) const {
  Crossings counts;
  for (const auto [from, to] : flows) {
    for (const int id : uplinks_between(from, to)) ++counts[id];
  }
  return counts;
}

Rating Fabric::route_rating(Meeting pair) const {
  const int top = common_switch(pair.first, pair.second);
  const auto climb = [&](int id) {
    Rating links;
    for (; id != top; id = parent(id))
      links = in_a_row(links, in_a_row((*this)[id].backbone, (*this)[id].uplink));
    return links;
  };
  return in_a_row(in_a_row(climb(pair.first), climb(pair.second)), (*this)[top].backbone);
}

int Fabric::branch(int top, int host) const {
  while (parent(host) != top) host = parent(host);
  return host;
}

bool Fabric::is_under(int host, int element) const {
  while (host != none && host != element) host = parent(host);
  return host == element;
}

std::vector<std::vector<int>> Fabric::children() const {
  std::vector<std::vector<int>> below(elements.size());
  for (int element = 0; element < size(); ++element) {
    if (element != root()) below[at(parent(element))].push_back(element);
  }
  return below;
}

std::vector<std::vector<int>> Fabric::hosts_under() const {
  std::vector<std::vector<int>> under(elements.size());
  for (int host = 0; host < hosts; ++host) under[at(host)] = {host};
  auto below = children();
  const auto first_host = [&under](int id) {
    return under[at(id)].empty() ? none : under[at(id)].front();
  };
  for (int element = size() - 1; element >= root(); --element) {
    std::ranges::sort(below[at(element)], {}, first_host);
    for (const int child : below[at(element)]) {
      under[at(element)].insert(under[at(element)].end(), under[at(child)].begin(),
                                under[at(child)].end());
    }
  }
  return under;
}

int Fabric::only_sibling(int element) const {
  std::vector<int> others;
  for (int id = 0; id < size(); ++id) {
    if (id != element && parent(id) == parent(element)) others.push_back(id);
  }
  return others.size() == 1 ? others.front() : none;
}

int Fabric::twin_of(int element) const {
  return parent(element) == root() ? only_sibling(element) : none;
}

std::vector<int> Fabric::places() const {
  std::vector<int> deepest(elements.size());
  for (int host = 0; host < hosts; ++host) {
    for (int id = host; id != none; id = parent(id))
      deepest[at(id)] = std::max(deepest[at(id)], (*this)[host].depth);
  }
  std::map<std::array<int, 3>, int> numbers;
  std::vector<int> place;
  for (int id = 0; id < size(); ++id) {
    const std::array key{id == root() ? none : (*this)[parent(id)].depth, (*this)[id].depth,
                         deepest[at(id)]};
    place.push_back(numbers.emplace(key, count_of(numbers)).first->second);
  }
  return place;
}

std::vector<double> Fabric::planned_hosts() const {
  std::vector<double> planned(elements.size());
  for (int from = 0; from < size(); ++from) {
    for (int id = from; id != none; id = parent(id))
      planned[at(id)] += is_host(from) ? 1 : -(*this)[from].strays;
  }
  return planned;
}

void Fabric::forget_ratings() {
  for (Element& element : elements) element.uplink = element.backbone = {};
}

Fabric fabric_of(const Topology& topology, const std::vector<std::string>& hosts) {
  std::vector<topology::HostId> ids;
  ids.reserve(hosts.size());
  for (const std::string& name : hosts) ids.push_back(topology.host_named(name));

  const Topology tree = topology::as_tree(topology);
  const Pruning pruning(tree, ids);
  Fabric fabric{.hosts = count_of(hosts)};
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const topology::Host& host = tree.host(ids[i]);
    fabric.elements.push_back(pruning.element(hosts[i], host.parent, host.uplinks));
  }
  for (topology::SwitchId id = 0; id < count_of(tree.switches()); ++id) {
    if (!pruning.keeps(id)) continue;
    const topology::Switch& kept = tree.switch_at(id);
    fabric.elements.push_back(pruning.element(kept.name, kept.parent, kept.uplinks));
    fabric.elements.back().backbone = pruning.rating({kept.backbone});
  }
  if (!topology.is_tree() && !is_a_graph_of_tiers(topology)) {
    fabric.forget_ratings();  // those of summed parallel links predict no single message
    fabric.links_between = [whole = std::make_shared<Topology>(topology), ids](int a, int b) {
      return count_of(topology::static_route(*whole, ids[at(a)], ids[at(b)]));
    };
  }
  return fabric;
}

std::optional<Fabric> fabric_if_known(const std::optional<Topology>& topology,
                                      const std::vector<std::string>& hosts) {
  const auto is_listed = [&](const std::string& name) {
    return topology->find_host(name).has_value();
  };
  if (!topology || !std::ranges::all_of(hosts, is_listed)) return std::nullopt;
  return fabric_of(*topology, hosts);
}

}  // namespace mpitwin::diagnose
