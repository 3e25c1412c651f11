#include <algorithm>
#include <map>
#include <set>

#include "mpitwin/topology/simgrid/zones.hpp"

namespace mpitwin::topology {
namespace {

/// Works out the switches and cables that a platform's routes imply.
class ZoneWiring {
 public:
  /// Each of the `irregular` zones is taken as one switch, whatever its table of routes says.
  ZoneWiring(const Zones& zones, const Topology& topology, Fabric fabric,
             const std::vector<Fabric::Node>& node_of_host, const std::set<ZoneId>& irregular)
      : zones_(zones),
        topology_(topology),
        samples_(sample_hosts(zones)),
        fabric_(std::move(fabric)),
        node_of_(zones.points.size(), none) {
    for (std::size_t host = 0; host < node_of_host.size(); ++host)
      node_of_[at(zones.point_of_host[host])] = node_of_host[host];
    for (ZoneId id = count_of(zones.zones); id-- > 0;) wire(id, irregular.contains(id));
    if (name_of(0) != zone_names::platform || zones.zone(0).members.size() != 1) return;
    const PointId top = zones.zone(0).members.front();
    if (zones.point(top).inner != none && centre_of(zones.point(top).inner) != none)
      fabric_.root = node_of_[at(top)];
  }

  Fabric take() { return std::move(fabric_); }

 private:
  const std::string& name_of(ZoneId id) const { return zones_.point(zones_.zone(id).point).name; }

  bool is_hub(ZoneId id) const {
    const ZoneId outer = zones_.point(zones_.zone(id).point).zone;
    return outer != none && name_of(id) == name_of(outer) + std::string(zone_names::hub);
  }

  /// Its first router, or the zone that holds its own hosts; `none` if it has neither.
  PointId centre_of(ZoneId id) const {
    for (const PointId member : zones_.zone(id).members) {
      const Point& point = zones_.point(member);
      if (point.inner == none ? point.host == none : is_hub(point.inner)) return member;
    }
    return none;
  }

  Fabric::Node add_switch_for(ZoneId id, bool is_implied = false) {
    if (is_hub(id)) id = zones_.point(zones_.zone(id).point).zone;
    std::string name = name_of(id);
    if (name.ends_with(zone_names::renamed)) name.resize(name.size() - zone_names::renamed.size());
    return fabric_.add({.name = std::move(name),
                        .line = zones_.point(zones_.zone(id).point).line,
                        .is_implied = is_implied,
                        .props = id == 0 ? Props{} : zones_.zone(id).props});
  }

  /// A zone's node is its main switch.
  void wire(ZoneId id, bool is_irregular) {
    const Zone& zone = zones_.zone(id);
    Fabric::Node& main = node_of_[at(zone.point)];
    if (zone.kind == Zone::Kind::shape) {
      main = zone.top;
    } else if (zone.kind == Zone::Kind::star) {
      main = wire_star(id);
    } else if (zone.kind == Zone::Kind::full && is_irregular) {
      main = wire_as_one_switch(id);
    } else {
      add_routers(id);
      if (zone.kind == Zone::Kind::full)
        wire_table(id);
      else
        wire_graph(id);
      const PointId centre = centre_of(id);
      if (!zone.members.empty())
        main = node_of_[at(centre != none ? centre : zone.members.front())];
    }
  }

  void put_routers_at(const Zone& zone, Fabric::Node centre) {
    for (const PointId member : zone.members) {
      if (node_of_[at(member)] == none) node_of_[at(member)] = centre;
    }
  }

  Fabric::Node wire_star(ZoneId id) {
    const Zone& zone = zones_.zone(id);
    const Fabric::Node centre = add_switch_for(id);
    fabric_.devices[at(centre)].backbone = zone.backbone;
    put_routers_at(zone, centre);
    for (const auto& [position, spoke] : zone.spokes)
      fabric_.connect(node_of_[at(zone.members[at(position)])], centre, spoke.first);
    return centre;
  }

  Fabric::Node wire_as_one_switch(ZoneId id) {
    const Zone& zone = zones_.zone(id);
    const Fabric::Node centre = add_switch_for(id);
    put_routers_at(zone, centre);
    std::vector<std::set<Hop>> ways_out(zone.members.size());
    for (const auto& [ends, leg] : zone.legs) {
      if (ends.first != ends.second) ways_out[at(ends.first)].insert({leg.links.front().link});
    }
    for (std::size_t position = 0; position < zone.members.size(); ++position) {
      const Fabric::Node node = node_of_[at(zone.members[position])];
      if (node == centre || node == none) continue;
      fabric_.connect_parallel(node, centre,
                               {ways_out[position].begin(), ways_out[position].end()});
    }
    return centre;
  }

  /// The only router of an inner zone goes by the zone's name, as a cluster's does.
  void add_routers(ZoneId id) {
    std::vector<PointId> routers;
    for (const PointId member : zones_.zone(id).members) {
      if (zones_.point(member).host == none && zones_.point(member).inner == none)
        routers.push_back(member);
    }
    for (const PointId router : routers) {
      const Point& point = zones_.point(router);
      node_of_[at(router)] = routers.size() == 1 && id != 0
                                 ? add_switch_for(id)
                                 : fabric_.add_switch(point.name, point.line);
    }
  }

  void wire_graph(ZoneId id) {
    const Zone& zone = zones_.zone(id);
    for (const auto& [ends, leg] : zone.legs) {
      const auto back = zone.legs.find({ends.second, ends.first});
      const bool is_way_back =
          leg.is_mirror ||
          (back != zone.legs.end() && !back->second.is_mirror && ends.first > ends.second);
      if (ends.first == ends.second || is_way_back) continue;
      fabric_.connect(node_of_[at(leg.entry)], node_of_[at(leg.exit)], leg.links, leg.line);
      fabric_.cables.back().middle = name_of(id);
    }
  }

  /// A link that two members both reach from a third, and also cross between themselves, is no
  /// cable but the inside of a switch.
  std::set<LinkId> find_backbones(const Zone& zone, const std::map<int, const Leg*>& legs) const {
    std::set<LinkId> backbones;
    std::map<LinkId, int> first_user;
    for (const auto& [position, leg] : legs) {
      for (const Hop hop : leg->links) {
        const int other = first_user.emplace(hop.link, position).first->second;
        const auto between = zone.legs.find({other, position});
        if (other != position && between != zone.legs.end() &&
            std::ranges::count(between->second.links, hop) > 0)
          backbones.insert(hop.link);
      }
    }
    return backbones;
  }

  /// The routes from one member to all others branch where the switches are.
  void wire_table(ZoneId id) {
    const Zone& zone = zones_.zone(id);
    const auto origin = std::ranges::find_if(
        zone.members, [this](PointId member) { return samples_[at(member)] != none; });
    const int source = origin == zone.members.end() ? 0 : zones_.point(*origin).position;
    std::map<int, const Leg*> legs;
    for (const auto& [ends, leg] : zone.legs) {
      if (ends.first == source && ends.second != source) legs[ends.second] = &leg;
    }
    if (legs.empty()) return;
    const std::set<LinkId> backbones = find_backbones(zone, legs);

    struct Fork {
      std::size_t parent = 0;
      Hop hop;
      LinkId backbone = none;
      std::set<Fabric::Node> ends;
    };
    std::vector<Fork> forks(1);
    forks.front().ends.insert(node_of_[at(legs.begin()->second->entry)]);
    std::map<std::pair<std::size_t, Hop>, std::size_t> beyond;
    for (const auto& [position, leg] : legs) {
      std::size_t here = 0;
      for (const Hop hop : leg->links) {
        if (backbones.contains(hop.link)) {
          forks[here].backbone = hop.link;
          continue;
        }
        const auto [next, is_new] = beyond.emplace(std::pair{here, hop}, forks.size());
        if (is_new) forks.push_back({here, hop});
        here = next->second;
      }
      forks[here].ends.insert(node_of_[at(leg->exit)]);
    }

    std::vector<Fabric::Node> nodes;
    for (const Fork& fork : forks) {
      nodes.push_back(node_for(id, fork.ends, fork.backbone));
      if (nodes.size() == 1) continue;
      fabric_.connect(nodes[fork.parent], nodes.back(), {fork.hop});
      fabric_.cables.back().middle = name_of(id);
      fabric_.cables.back().has_direction =
          topology_.link(fork.hop.link).sharing == Sharing::split_duplex;
    }
  }

  Fabric::Node node_for(ZoneId id, const std::set<Fabric::Node>& ends, LinkId backbone) {
    if (ends.size() == 1 && backbone == none) return *ends.begin();
    const Fabric::Node fork = add_switch_for(id, true);
    fabric_.devices[at(fork)].backbone = backbone;
    for (const Fabric::Node end : ends) fabric_.connect(end, fork, {});
    return fork;
  }

  const Zones& zones_;
  const Topology& topology_;
  std::vector<HostId> samples_;
  Fabric fabric_;
  std::vector<Fabric::Node> node_of_;
};

/// A link that serves two cables would be crossed in the wrong direction by one of them.
bool reuses_duplex_links(const Fabric& fabric, const Topology& topology) {
  std::vector<int> uses(topology.links().size());
  for (const Fabric::Cable& cable : fabric.cables) {
    for (const Hop hop : cable.links) {
      if (++uses[at(hop.link)] > 1 && topology.link(hop.link).sharing == Sharing::split_duplex)
        return true;
    }
  }
  return false;
}

/// The shape that is all there is, if any.
std::shared_ptr<const Routing> lone_shape(const Zones& zones, const Topology& topology) {
  for (const Zone& zone : zones.zones) {
    if (zone.shape && zone.shape->host_count == count_of(topology.hosts())) return zone.shape;
  }
  return nullptr;
}

}  // namespace

void adopt_zones(std::shared_ptr<Zones> zones, const Fabric& fabric,
                 const std::vector<Fabric::Node>& node_of_host, Topology& topology,
                 Findings& findings) {
  findings.stop_if_fatal();
  zones->has_gaps = report_missing_routes(*zones, topology, findings);

  Fabric wired = ZoneWiring(*zones, topology, fabric, node_of_host, {}).take();
  const bool reuses_links = reuses_duplex_links(wired, topology);
  check_names(wired, findings);
  findings.stop_if_fatal();
  Topology tree = topology;
  Findings first_try = findings;
  // A tree would make up the missing routes.
  const bool is_tree = !zones->has_gaps && arrange(std::move(wired), tree, first_try);
  std::set<ZoneId> irregular;
  if (is_tree) irregular = zones_unlike(tree, *zones);
  if (is_tree && irregular.empty() && !reuses_links) {
    topology = std::move(tree);
    return;
  }

  for (ZoneId id = 0; !is_tree && id < count_of(zones->zones); ++id) {
    if (zones->zone(id).members.size() > 1) irregular.insert(id);
  }
  wired = ZoneWiring(*zones, topology, fabric, node_of_host, irregular).take();
  wired.may_be_disjoint = zones->has_gaps;
  if (zones->has_gaps) wired.root = none;
  arrange(std::move(wired), topology, findings);
  topology.routing = lone_shape(*zones, topology);
  if (!topology.routing) topology.routing = std::move(zones);
}

}  // namespace mpitwin::topology
