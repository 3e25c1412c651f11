#include "mpitwin/plan/multicast/trees.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

namespace mpitwin::plan {
namespace {

/// Copies within a host proceed side by side, so its tree is wide whatever the network's is.
constexpr int fan_out_within_host = 8;

/// Hangs `places` under the first of them, level by level. That one has `busy` children already.
void grow_tree(std::vector<MulticastEdge>& edges, std::span<const int> places, int fan_out,
               int busy = 0) {
  for (int i = 1; i < count_of(places); ++i) {
    edges.push_back({places[at((i - 1 + busy) / fan_out)], places[at(i)]});
  }
}

/// The longest runs of `places` that have the same key.
template <class Key>
std::vector<std::span<const int>> runs_of(std::span<const int> places, const Key& key) {
  std::vector<std::span<const int>> runs;
  for (auto first = places.begin(); first != places.end();) {
    const auto differs = [&](int place) { return key(place) != key(*first); };
    runs.emplace_back(first, std::find_if(first, places.end(), differs));
    first = runs.back().end();
  }
  return runs;
}

/// Outwards from the root. The members under any switch are neighbours in this order, so a walk
/// along it goes down each uplink once and up it once at most.
std::vector<int> walk_from_root(const MulticastGroup& group, const MulticastNetwork& network) {
  std::vector<std::tuple<int, int, int>> keys;
  keys.reserve(at(group.size()));
  for (int place = 0; place < group.size(); ++place) {
    const int rank = group.rank_at(place);
    keys.emplace_back(-network.closeness(group.root(), rank), network.host_order(rank), place);
  }
  std::ranges::sort(keys);
  std::vector<int> places(keys.size());
  std::ranges::transform(keys, places.begin(), [](const auto& key) { return std::get<2>(key); });
  return places;
}

std::vector<MulticastEdge> follow_topology(const MulticastGroup& group,
                                           const MulticastNetwork& network, int fan_out) {
  const std::vector<int> walk = walk_from_root(group, network);
  const auto hosts = runs_of(walk, [&](int at) { return network.host_order(group.rank_at(at)); });
  std::vector<int> gates(hosts.size());
  std::ranges::transform(hosts, gates.begin(), [](auto host) { return host.front(); });
  const auto racks = runs_of(gates, [&](int at) { return network.leaf_of(group.rank_at(at)); });

  std::vector<MulticastEdge> edges;
  for (std::size_t i = 0; i < racks.size(); ++i) {
    // A chain leaves a rack at its far end. A tree leaves at once: the next rack is the long way.
    const bool goes_on = i + 1 < racks.size();
    const bool leaves_first = goes_on && fan_out > 1;
    if (leaves_first) edges.push_back({racks[i].front(), racks[i + 1].front()});
    grow_tree(edges, racks[i], fan_out, leaves_first ? 1 : 0);
    if (goes_on && !leaves_first) edges.push_back({racks[i].back(), racks[i + 1].front()});
  }
  for (const auto host : hosts) grow_tree(edges, host, fan_out_within_host);
  return edges;
}

}  // namespace

std::vector<MulticastEdge> spanning_tree(const MulticastShape& shape, const MulticastGroup& group,
                                         const MulticastNetwork& network) {
  if (shape.algorithm == MulticastAlgorithm::topology_aware) {
    return follow_topology(group, network, shape.fan_out);
  }
  std::vector<int> places(at(group.size()));
  std::iota(places.begin(), places.end(), 0);
  std::vector<MulticastEdge> edges;
  grow_tree(edges, places,
            shape.algorithm == MulticastAlgorithm::direct ? group.size() : shape.fan_out);
  return edges;
}

}  // namespace mpitwin::plan
