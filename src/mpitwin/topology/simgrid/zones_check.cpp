#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/reach.hpp"
#include "mpitwin/topology/simgrid/zones.hpp"

namespace mpitwin::topology {
namespace {

/// For each zone, the members that are or contain a gateway of a route further out.
std::vector<std::set<PointId>> gateway_members(const Zones& zones) {
  std::set<std::pair<PointId, ZoneId>> gateways;
  for (ZoneId id = 0; id < count_of(zones.zones); ++id) {
    for (const auto& [ends, leg] : zones.zone(id).legs)
      gateways.insert({{leg.entry, id}, {leg.exit, id}});
    for (const auto& [ends, leg] : zones.zone(id).bypasses)
      gateways.insert({{leg.entry, id}, {leg.exit, id}});
  }
  std::vector<std::set<PointId>> members(zones.zones.size());
  for (const auto& [gateway, user] : gateways) {
    for (const PointId point : zones.nesting_of(gateway)) {
      if (zones.point(point).zone == user) break;
      members[at(zones.point(point).zone)].insert(point);
    }
  }
  return members;
}

bool is_symmetrical(const Zone& zone, const Topology& topology) {
  return std::ranges::all_of(zone.legs, [&](const auto& entry) {
    const auto& [ends, leg] = entry;
    const auto back = zone.legs.find({ends.second, ends.first});
    return ends.first == ends.second ||
           (back != zone.legs.end() && back->second.entry == leg.exit &&
            back->second.links == mirrored(leg.links, topology));
  });
}

using PointPair = std::pair<PointId, PointId>;

/// For each member, whether a chain of routes leads from it to the one at `goal`.
std::vector<bool> members_reaching(const Zone& zone, int goal) {
  std::vector<std::vector<int>> sources(zone.members.size());
  for (const auto& [ends, leg] : zone.legs) sources[at(ends.second)].push_back(ends.first);
  std::vector<bool> reaches(zone.members.size());
  for (std::vector pending{goal}; !pending.empty();) {
    const std::size_t member = at(pending.back());
    pending.pop_back();
    if (!reaches[member])
      pending.insert(pending.end(), sources[member].begin(), sources[member].end());
    reaches[member] = true;
  }
  return reaches;
}

bool finds_paths(const Zone& zone) {
  return zone.kind == Zone::Kind::floyd || zone.kind == Zone::Kind::dijkstra;
}

std::optional<PointPair> first_missing(const Zones& zones, const Topology& topology,
                                       const Zone& zone, const std::vector<PointId>& with_hosts,
                                       const std::vector<PointId>& ends) {
  for (const PointId from : with_hosts) {
    // One search backwards, where a shortest path from each member would be quadratic.
    const std::vector<bool> reaches = finds_paths(zone)
                                          ? members_reaching(zone, zones.point(from).position)
                                          : std::vector<bool>();
    for (const PointId to : ends) {
      if (from == to) continue;
      if (!zones.leg(topology, from, to)) return PointPair{from, to};
      const bool has_way_back = finds_paths(zone) ? reaches[at(zones.point(to).position)]
                                                  : zones.leg(topology, to, from).has_value();
      if (!has_way_back) return PointPair{to, from};
    }
    // Outside a full table, members that all reach one reach each other.
    if (zone.kind != Zone::Kind::full) break;
  }
  return std::nullopt;
}

/// Compares routes by their links, and lets a link's halves be named the other way round as long
/// as they always are.
class RouteMatcher {
 public:
  RouteMatcher(const Topology& tree, const Zones& zones) : tree_(tree), zones_(zones) {}

  bool agree(HostId from, HostId to) {
    Route ours = tree_.route(from, to);
    Route theirs = zones_.route(tree_, from, to);
    std::ranges::sort(ours);
    std::ranges::sort(theirs);
    return std::ranges::equal(ours, theirs, [this](Hop a, Hop b) {
      const bool flipped = a.down != b.down;
      return a.link == b.link && flipped_.emplace(a.link, flipped).first->second == flipped;
    });
  }

 private:
  const Topology& tree_;
  const Zones& zones_;
  std::map<LinkId, bool> flipped_;
};

}  // namespace

std::vector<HostId> sample_hosts(const Zones& zones) {
  std::vector<HostId> samples(zones.points.size(), none);
  for (HostId host = count_of(zones.point_of_host); host-- > 0;) {
    for (const PointId point : zones.nesting_of(zones.point_of_host[at(host)]))
      samples[at(point)] = host;
  }
  return samples;
}

bool report_missing_routes(const Zones& zones, const Topology& topology, Findings& findings) {
  const std::vector<HostId> samples = sample_hosts(zones);
  const std::vector<std::set<PointId>> gateways = gateway_members(zones);
  bool has_gaps = false;
  for (ZoneId id = count_of(zones.zones); id-- > 0;) {
    const Zone& zone = zones.zone(id);
    if (zone.kind == Zone::Kind::shape) continue;
    std::vector<PointId> with_hosts;
    std::vector<PointId> ends;
    for (const PointId member : zone.members) {
      if (samples[at(member)] != none) with_hosts.push_back(member);
      if (samples[at(member)] != none || gateways[at(id)].contains(member)) ends.push_back(member);
    }
    if (const auto missing = first_missing(zones, topology, zone, with_hosts, ends)) {
      const Point& from = zones.point(missing->first);
      const Point& to = zones.point(missing->second);
      findings.repaired(
          std::max(from.line, to.line),
          fmt::format("zone '{}' has no route from '{}' to '{}'; a job that needs one is refused",
                      zones.point(zone.point).name, from.name, to.name));
      has_gaps = true;
    }
  }
  return has_gaps;
}

void require_routes(const Topology& topology, const std::vector<std::string>& hosts) {
  for (std::size_t i = 1; has_failures(topology) && i < hosts.size(); ++i) {
    if (hosts[i] != hosts[0])
      topology.route(topology.host_named(hosts[i]), topology.host_named(hosts[0]));
  }
  const auto* const zones = dynamic_cast<const Zones*>(topology.routing.get());
  if (zones == nullptr || !zones->has_gaps) return;
  std::set<HostId> ids;
  for (const std::string& name : hosts) ids.insert(topology.host_named(name));
  // One of the hosts in each member of each zone stands for the others as a goal.
  std::map<ZoneId, std::map<PointId, HostId>> goals;
  for (const HostId host : ids) {
    for (const PointId point : zones->nesting_of(zones->point_of_host[at(host)]))
      goals[zones->point(point).zone].emplace(point, host);
  }
  for (const HostId host : ids) {
    for (const PointId point : zones->nesting_of(zones->point_of_host[at(host)])) {
      const ZoneId id = zones->point(point).zone;
      for (const auto& [member, goal] : goals[id]) {
        if (member == point) continue;
        topology.route(host, goal);
        topology.route(goal, host);
        // Outside a full table, members that all reach one reach each other.
        if (zones->zone(id).kind != Zone::Kind::full) break;
      }
    }
  }
}

std::set<ZoneId> zones_unlike(const Topology& tree, const Zones& zones) {
  const std::vector<HostId> samples = sample_hosts(zones);
  RouteMatcher matcher(tree, zones);
  // A path through a cluster's gateway passes its backbone by, which a path in a tree cannot.
  const bool passes_backbone = std::ranges::any_of(tree.switches(), [&](const Switch& lower) {
    return lower.parent != none && tree.switch_at(lower.parent).backbone != none;
  });
  const auto is_alike = [&](const Zone& zone) {
    if (!zone.bypasses.empty() || (finds_paths(zone) && passes_backbone)) return false;
    for (const auto& [ends, leg] : zone.legs) {
      const HostId from = samples[at(zone.members[at(ends.first)])];
      const HostId to = samples[at(zone.members[at(ends.second)])];
      if ((zone.kind != Zone::Kind::full && from != to) || from == none || to == none) continue;
      if (!matcher.agree(from, to)) return false;
    }
    // Shortest paths in a tree are the tree's, if each cable works the same both ways.
    return std::ranges::all_of(zone.spokes,
                               [&](const auto& spoke) {
                                 return spoke.second.second == mirrored(spoke.second.first, tree);
                               }) &&
           (zone.kind == Zone::Kind::full || is_symmetrical(zone, tree));
  };
  std::set<ZoneId> unlike;
  for (ZoneId id = 0; id < count_of(zones.zones); ++id) {
    if (!is_alike(zones.zone(id))) unlike.insert(id);
  }
  return unlike;
}

}  // namespace mpitwin::topology
