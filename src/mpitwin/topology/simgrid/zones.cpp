#include "mpitwin/topology/simgrid/zones.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <queue>
#include <tuple>

#include "mpitwin/base/limits.hpp"

namespace mpitwin::topology {
namespace {

// SimGrid's two algorithms find equally short paths, counted in links, but not the same ones.
constexpr int unreachable = std::numeric_limits<int>::max() / 2;

std::vector<int> dijkstra_predecessors(const Zone& zone, int source) {
  std::vector<int> cost(zone.members.size(), unreachable);
  std::vector<int> before(zone.members.size(), none);
  using Entry = std::tuple<int, int, int>;  // cost, mention, member
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> pending;
  pending.emplace(cost[at(source)] = 0, 0, source);
  while (!pending.empty()) {
    const int here = std::get<2>(pending.top());
    pending.pop();
    for (auto leg = zone.legs.lower_bound({here, 0});
         leg != zone.legs.end() && leg->first.first == here; ++leg) {
      const int next = leg->first.second;
      const int through = cost[at(here)] + count_of(leg->second.links);
      if (through >= cost[at(next)]) continue;
      before[at(next)] = here;
      pending.emplace(cost[at(next)] = through, zone.mentions.at(next), next);
    }
  }
  return before;
}

std::vector<std::vector<int>> floyd_predecessors(const Zone& zone) {
  const std::size_t size = zone.members.size();
  std::vector cost(size, std::vector(size, unreachable));
  std::vector before(size, std::vector(size, none));
  for (const auto& [ends, leg] : zone.legs) {
    cost[at(ends.first)][at(ends.second)] = count_of(leg.links);
    before[at(ends.first)][at(ends.second)] = ends.first;
  }
  for (std::size_t via = 0; via < size; ++via) {
    for (std::size_t from = 0; from < size; ++from) {
      for (std::size_t to = 0; cost[from][via] != unreachable && to < size; ++to) {
        if (cost[from][via] + cost[via][to] >= cost[from][to]) continue;
        cost[from][to] = cost[from][via] + cost[via][to];
        before[from][to] = before[via][to];
      }
    }
  }
  return before;
}

std::optional<Leg> star_leg(const Zone& zone, const Point& from, const Point& to) {
  Leg leg;
  const auto cross = [&leg](const Route& links) {
    for (const Hop hop : links) {
      if (std::ranges::count(leg.links, hop) == 0) leg.links.push_back(hop);
    }
  };
  for (const Point* end : {&from, &to}) {
    if (end->inner != none || (end->host != none && !zone.spokes.contains(end->position)))
      return std::nullopt;
  }
  if (from.host != none) cross(zone.spokes.at(from.position).first);
  if (zone.backbone != none) cross({{zone.backbone}});
  if (to.host != none) cross(zone.spokes.at(to.position).second);
  return leg;
}

/// The bypass between the innermost of the points that surround each end.
const Leg* find_bypass(const Zone& zone, const std::vector<PointId>& from,
                       const std::vector<PointId>& to) {
  for (const PointId source : from) {
    for (const PointId destination : to) {
      const auto bypass = zone.bypasses.find({source, destination});
      if (bypass != zone.bypasses.end()) return &bypass->second;
    }
  }
  return nullptr;
}

}  // namespace

Route mirrored(const Route& route, const Topology& topology) {
  Route back;
  for (auto hop = route.rbegin(); hop != route.rend(); ++hop)
    back.push_back(topology.hop(hop->link, !hop->down));
  return back;
}

Route Zones::route(const Topology& topology, HostId from, HostId to) const {
  Route route;
  append(route, topology, point_of_host[at(from)], point_of_host[at(to)], 0);
  return route;
}

std::vector<PointId> Zones::nesting_of(PointId id) const {
  std::vector<PointId> nesting;
  for (; point(id).zone != none; id = zone(point(id).zone).point) nesting.push_back(id);
  return nesting;
}

void Zones::append(Route& route, const Topology& topology, PointId from, PointId to,
                   int depth) const {
  std::vector<PointId> source = nesting_of(from);
  std::vector<PointId> destination = nesting_of(to);
  while (source.size() > 1 && source.back() == destination.back()) {
    source.pop_back();
    destination.pop_back();
  }
  const Leg* bypass = find_bypass(zone(point(source.back()).zone), source, destination);
  const auto middle = bypass ? *bypass : leg(topology, source.back(), destination.back());
  if (!middle || depth > limits::nesting) {
    throw InputError(
        fmt::format("there is no route from '{}' to '{}'", point(from).name, point(to).name));
  }
  if (middle->entry != from) append(route, topology, from, middle->entry, depth + 1);
  route.insert(route.end(), middle->links.begin(), middle->links.end());
  if (middle->exit != to) append(route, topology, middle->exit, to, depth + 1);
}

std::optional<Leg> Zones::leg(const Topology& topology, PointId from, PointId to) const {
  const Zone& around = zone(point(from).zone);
  if (around.kind == Zone::Kind::full || from == to) {
    const auto declared = around.legs.find({point(from).position, point(to).position});
    if (declared != around.legs.end()) return declared->second;
  }
  switch (around.kind) {
    case Zone::Kind::full:
      return std::nullopt;
    case Zone::Kind::shape:
      return Leg{from, to, around.shape->route(topology, point(from).host, point(to).host)};
    case Zone::Kind::star:
      if (const auto through = star_leg(around, point(from), point(to)))
        return Leg{from, to, through->links};
      return std::nullopt;
    default:
      return shortest_leg(topology, from, to);
  }
}

std::optional<Leg> Zones::shortest_leg(const Topology& topology, PointId from, PointId to) const {
  const ZoneId id = point(from).zone;
  const std::vector<int> path = shortest_path(id, point(from).position, point(to).position);
  std::optional<Leg> whole;
  for (std::size_t step = 1; step < path.size(); ++step) {
    const Leg& next = zone(id).legs.at({path[step - 1], path[step]});
    if (!whole) whole = Leg{next.entry, next.entry};
    if (whole->exit != next.entry) append(whole->links, topology, whole->exit, next.entry, 0);
    whole->links.insert(whole->links.end(), next.links.begin(), next.links.end());
    whole->exit = next.exit;
  }
  return whole;
}

std::vector<int> Zones::shortest_path(ZoneId id, int from, int to) const {
  constexpr std::size_t most_cached = std::size_t{1} << 24;
  constexpr std::size_t most_for_floyd = 1024;  // past that, SimGrid itself takes minutes
  const Zone& routed = zone(id);
  const std::size_t size = routed.members.size();
  const std::scoped_lock lock(cache_guard_);
  if (!predecessors_.contains({id, from})) {
    if (cached_ > most_cached) {
      predecessors_.clear();
      cached_ = 0;
    }
    const bool may_tie = routed.legs.size() >= 2 * routed.mentions.size();
    if (routed.kind == Zone::Kind::floyd && may_tie && size <= most_for_floyd) {
      int source = 0;
      for (auto& row : floyd_predecessors(routed)) predecessors_[{id, source++}] = std::move(row);
      cached_ += size * size;
    } else {
      predecessors_[{id, from}] = dijkstra_predecessors(routed, from);
      cached_ += size;
    }
  }
  const std::vector<int>& before = predecessors_.at({id, from});
  std::vector<int> path{to};
  while (path.back() != from) {
    if (before[at(path.back())] == none) return {};
    path.push_back(before[at(path.back())]);
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace mpitwin::topology
