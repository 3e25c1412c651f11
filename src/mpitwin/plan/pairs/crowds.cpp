#include "mpitwin/plan/pairs/crowds.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "mpitwin/base/random.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"

namespace mpitwin::plan {
namespace {

/// Senders that lie together, from the fullest leaf on, and as many that lie anywhere.
std::vector<topology::HostId> sampled_senders(const topology::Topology& fabric,
                                              std::vector<topology::HostId> hosts) {
  constexpr std::ptrdiff_t of_each_sort = 16;
  if (std::ssize(hosts) <= 2 * of_each_sort) return hosts;
  std::map<topology::SwitchId, int> on_leaf;
  for (const topology::HostId host : hosts) ++on_leaf[fabric.host(host).parent];
  std::ranges::stable_sort(hosts, {}, [&](topology::HostId host) {
    const topology::SwitchId leaf = fabric.host(host).parent;
    return std::pair(-on_leaf[leaf], leaf);
  });
  std::vector<topology::HostId> others(hosts.begin() + of_each_sort, hosts.end());
  Random(0).shuffle(others);
  hosts.resize(of_each_sort);
  hosts.insert(hosts.end(), others.begin(), others.begin() + of_each_sort);
  return hosts;
}

}  // namespace

Crowds::Crowds(const topology::Topology& fabric, const topology::LinkClasses& classes,
               std::vector<topology::HostId> hosts)
    : classes_(classes) {
  const std::vector<topology::HostId> senders = sampled_senders(fabric, hosts);
  constexpr std::size_t first_receivers = 512;
  if (hosts.size() > 2 * first_receivers) {
    std::vector<topology::HostId> others(hosts.begin() + first_receivers, hosts.end());
    Random(1).shuffle(others);
    hosts.resize(first_receivers);
    hosts.insert(hosts.end(), others.begin(), others.begin() + first_receivers);
  }
  for (const topology::HostId from : senders) {
    for (const topology::HostId to : hosts) {
      if (from != to) ways_.push_back({{from, to}, topology::static_route(fabric, from, to)});
    }
  }
  for (const Way& way : ways_) {
    for (const topology::Hop hop : way.route) crossing_[hop].push_back(&way);
  }
}

Crowds::Crowd Crowds::gather_on(topology::Hop lane, std::size_t most) const {
  Crowd crowd;
  std::set<topology::HostId> busy;
  std::map<topology::Hop, int> loads;
  while (crowd.flows.size() < most) {
    const Way* best = nullptr;
    std::tuple<int, int, std::size_t> least;
    for (const Way* way : crossing_.at(lane)) {
      if (busy.contains(way->ends.first) || busy.contains(way->ends.second)) continue;
      std::tuple cost{0, 0, way->route.size()};
      for (const topology::Hop hop : way->route) {
        const auto load = loads.find(hop);
        if (load == loads.end() || hop == lane) continue;
        std::get<0>(cost) = std::max(std::get<0>(cost), load->second);
        std::get<1>(cost) += load->second;
      }
      if (best != nullptr && cost >= least) continue;
      best = way;
      least = cost;
    }
    if (best == nullptr) break;
    crowd.flows.push_back(best->ends);
    crowd.overlap = std::max(crowd.overlap, std::get<0>(least) + 1);
    busy.insert({best->ends.first, best->ends.second});
    for (const topology::Hop hop : best->route) ++loads[hop];
  }
  return crowd;
}

std::vector<HostFlow> Crowds::onto_one_link(int link_class, std::size_t most) const {
  std::vector<std::pair<std::size_t, topology::Hop>> lanes;
  for (const auto& [lane, ways] : crossing_) {
    if (classes_.of_link[at(lane.link)] != link_class) continue;
    std::set<topology::HostId> senders;
    std::set<topology::HostId> receivers;
    for (const Way* way : ways) {
      senders.insert(way->ends.first);
      receivers.insert(way->ends.second);
    }
    lanes.emplace_back(std::min({senders.size(), receivers.size(), 2 * most}), lane);
  }
  std::ranges::stable_sort(lanes, std::greater(), [](const auto& lane) { return lane.first; });
  constexpr std::size_t lanes_to_try = 12;
  lanes.resize(std::min(lanes.size(), lanes_to_try));

  const auto merit = [](const Crowd& crowd) {
    return std::pair(count_of(crowd.flows) / std::max(1.0, 1.0 * crowd.overlap),
                     crowd.flows.size());
  };
  Crowd best;
  for (const auto& [promise, lane] : lanes) {
    if (Crowd crowd = gather_on(lane, most); merit(crowd) > merit(best)) best = std::move(crowd);
  }
  return best.flows;
}

}  // namespace mpitwin::plan
