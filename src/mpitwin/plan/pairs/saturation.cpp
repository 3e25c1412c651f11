#include "mpitwin/plan/pairs/saturation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "mpitwin/base/random.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"

namespace mpitwin::plan {
namespace {

/// The hosts on the two sides of a switch's uplinks. Each side takes one from each leaf in turn,
/// so that no other uplink fills first, and the outside begins with the nearest.
struct TwoSides {
  TwoSides(const topology::Hierarchy& hierarchy, topology::SwitchId id,
           const std::vector<topology::HostId>& hosts) {
    std::vector<std::tuple<int, int, std::size_t>> order;
    std::map<topology::SwitchId, int> turns;
    for (std::size_t i = 0; i < hosts.size(); ++i) {
      int steps = 0;
      for (auto up = id; !hierarchy.is_under(hosts[i], up); up = hierarchy.parent(up)) ++steps;
      order.emplace_back(steps, turns[hierarchy.leaf_of(hosts[i])]++, i);
    }
    std::ranges::sort(order);
    int least_steps = 0;
    for (const auto& [steps, turn, position] : order) {
      (steps == 0 ? inside : outside).push_back(hosts[position]);
      if (least_steps == 0) least_steps = steps;
      if (steps > 0 && steps == least_steps) ++nearest;
    }
  }

  std::size_t most_flows() const { return std::min(inside.size(), outside.size()); }

  /// Leaves out the further hosts, unless fewer than `wanted` would remain.
  std::vector<topology::HostId> shuffled_outside(std::size_t wanted, std::uint64_t seed) const {
    std::vector<topology::HostId> near = outside;
    if (nearest >= wanted) near.resize(nearest);
    Random(seed).shuffle(near);
    return near;
  }

  std::vector<topology::HostId> inside;
  std::vector<topology::HostId> outside;
  /// How many of those meet the inside at the lowest switch.
  std::size_t nearest = 0;
};

/// Each sender takes, of the next few receivers, the one whose route is least crowded.
std::vector<HostFlow> spread_flows(const topology::Topology& fabric, const TwoSides& sides) {
  constexpr std::ptrdiff_t few = 64;
  std::vector<topology::HostId> free = sides.shuffled_outside(sides.most_flows(), 0);
  std::map<topology::Hop, int> loads;
  std::vector<HostFlow> flows;
  for (std::size_t i = 0; i < sides.most_flows(); ++i) {
    const topology::HostId from = sides.inside[i];
    const auto crowding = [&](topology::HostId to) {
      int sum = 0;
      for (const topology::Hop hop : topology::static_route(fabric, from, to))
        sum += loads[hop] * loads[hop];
      return sum;
    };
    const std::vector<int> sums = transformed(
        std::vector(free.begin(), free.begin() + std::min(few, std::ssize(free))), crowding);
    const auto best = free.begin() + (std::ranges::min_element(sums) - sums.begin());
    for (const topology::Hop hop : topology::static_route(fabric, from, *best)) ++loads[hop];
    flows.emplace_back(from, *best);
    free.erase(best);
  }
  return flows;
}

class SaturationPlanner {
 public:
  SaturationPlanner(const topology::Topology& platform,
                    const std::vector<topology::HostId>& host_of_rank)
      : platform_(platform), hierarchy_(platform), host_of_rank_(host_of_rank) {
    std::map<topology::HostId, int> ranks_on;
    for (const topology::HostId host : host_of_rank) {
      if (first_rank_.emplace(host, count_of(seats_)).second) hosts_.push_back(host);
      seats_.push_back(ranks_on[host]++);
    }
  }

  std::vector<SaturationTest> tests() {
    add_memory_test();
    add_host_tests();
    if (topology::is_wired(platform_)) {
      add_cable_tests();
      add_tier_tests();
    } else {
      for (topology::SwitchId id = 1; id < hierarchy_.switch_count(); ++id) add_uplink_tests(id);
    }
    return std::move(tests_);
  }

 private:
  /// Each rank of the first host copies to the next.
  void add_memory_test() {
    std::vector<int> inside;
    for (int rank = 0; rank < count_of(seats_); ++rank) {
      if (host_of_rank_[at(rank)] == host_of_rank_.front()) inside.push_back(rank);
    }
    if (inside.size() < 2) return;
    SaturationTest& test = tests_.emplace_back(SaturationTest{"memory", "on_node"});
    for (std::size_t i = 0; i < inside.size(); ++i)
      test.flows.push_back({inside[i], inside[(i + 1) % inside.size()]});
  }

  /// The nearest partners keep other links out of the way.
  void add_host_tests() {
    const topology::HostId host = host_of_rank_.front();
    std::vector<int> inside;
    std::vector<int> outside;
    for (int rank = 0; rank < count_of(seats_); ++rank) {
      (host_of_rank_[at(rank)] == host ? inside : outside).push_back(rank);
    }
    std::ranges::stable_sort(outside, {}, [&](int rank) {
      const auto meeting = hierarchy_.lowest_common_switch(host, host_of_rank_[at(rank)]);
      return std::pair(-hierarchy_.depth(meeting), seats_[at(rank)]);
    });
    constexpr std::size_t enough_flows = 8;
    inside.resize(std::min(inside.size(), enough_flows));
    // Partners further away would add an uplink to the way back.
    const auto meets = [&](int rank) {
      return hierarchy_.lowest_common_switch(host, host_of_rank_[at(rank)]);
    };
    if (!outside.empty()) {
      std::erase_if(outside,
                    [&, nearest = meets(outside[0])](int rank) { return meets(rank) != nearest; });
    }
    add("host", "off_node", inside, outside);
  }

  /// One rank a host.
  void add_uplink_tests(topology::SwitchId id) {
    const auto is_inside = [&](topology::HostId host) { return hierarchy_.is_under(host, id); };
    if (std::ranges::none_of(hosts_, is_inside)) return;
    const TwoSides sides(hierarchy_, id, hosts_);
    const auto rank_on = [this](topology::HostId host) { return first_rank_.at(host); };
    add("uplink", platform_.switch_at(id).name, transformed(sides.inside, rank_on),
        transformed(sides.outside, rank_on));
  }

  void add_cable_tests() {
    constexpr std::size_t most_tests = 16;
    const topology::LinkClasses classes = topology::link_classes(platform_);
    const Crowds crowds(platform_, classes, hosts_);
    for (int id = 0; id < count_of(classes.all) && tests_.size() < most_tests; ++id) {
      const topology::LinkClass& each = classes.all[at(id)];
      if (each.tier == topology::host_tier || each.tier == "limiter") continue;
      const std::vector<HostFlow> flows = crowds.onto_one_link(id, most_flows_on_a_cable);
      if (flows.size() > 1) add_between_hosts("cable", each.name, flows);
    }
  }

  /// On the switch of each height that has the most hosts on both sides.
  void add_tier_tests() {
    std::vector<int> under(at(hierarchy_.switch_count()));
    for (const topology::HostId host : hosts_) {
      for (auto id = hierarchy_.leaf_of(host); id != topology::none; id = hierarchy_.parent(id))
        ++under[at(id)];
    }
    std::map<int, std::pair<int, topology::SwitchId>> best;
    for (topology::SwitchId id = 1; id < hierarchy_.switch_count(); ++id) {
      const int flows = std::min(under[at(id)], count_of(hosts_) - under[at(id)]);
      if (flows > best[hierarchy_.height(id)].first) best[hierarchy_.height(id)] = {flows, id};
    }
    for (const auto& [height, choice] : best) {
      if (choice.first == 0) continue;
      const TwoSides sides(hierarchy_, choice.second, hosts_);
      const std::string& name = platform_.switch_at(choice.second).name;
      add_between_hosts("uplink", name, spread_flows(platform_, sides));
      add_permutations(name, sides);
    }
  }

  /// With half of the hosts, since routes that go by the receiver treat all whole ones alike.
  void add_permutations(const std::string& level, const TwoSides& sides) {
    constexpr std::uint64_t permutations = 4;
    const std::size_t count = std::clamp<std::size_t>(sides.most_flows() / 2, 2, 16);
    if (sides.inside.size() < count || sides.outside.size() <= count) return;
    for (std::uint64_t number = 1; number <= permutations; ++number) {
      const std::vector<topology::HostId> receivers = sides.shuffled_outside(count + 1, number);
      std::vector<HostFlow> flows;
      for (std::size_t i = 0; i < count; ++i) flows.emplace_back(sides.inside[i], receivers[i]);
      add_between_hosts(fmt::format("permutation{}", number), level, flows);
    }
  }

  void add_between_hosts(const std::string& variant, const std::string& level,
                         const std::vector<HostFlow>& flows) {
    tests_.push_back({variant, level, transformed(flows, [this](const HostFlow& flow) {
                        return GreedyFlow{first_rank_.at(flow.first), first_rank_.at(flow.second)};
                      })});
  }

  void add(const std::string& variant, const std::string& level, const std::vector<int>& inside,
           const std::vector<int>& outside) {
    const std::size_t count = std::min(inside.size(), outside.size());
    if (count == 0) return;
    SaturationTest test{variant, level};
    for (std::size_t i = 0; i < count; ++i) test.flows.push_back({inside[i], outside[i]});
    tests_.push_back(test);

    if (outside.size() < 2) return;
    test.variant += "_duplex";
    const std::size_t partners = std::max<std::size_t>(count, 2);
    for (std::size_t i = 0; i < count; ++i)
      test.flows.push_back({outside[(i + 1) % partners], inside[i]});
    tests_.push_back(std::move(test));
  }

  const topology::Topology& platform_;
  topology::Hierarchy hierarchy_;
  const std::vector<topology::HostId>& host_of_rank_;
  /// Each rank's turn on its host.
  std::vector<int> seats_;
  /// In the order of their first ranks.
  std::vector<topology::HostId> hosts_;
  std::map<topology::HostId, int> first_rank_;
  std::vector<SaturationTest> tests_;
};

double messages_arrived_by(std::span<const double> arrivals, double time) {
  const auto next = std::ranges::upper_bound(arrivals, time);
  const auto whole = static_cast<double>(next - arrivals.begin());
  if (next == arrivals.end()) return whole;
  const double previous = next == arrivals.begin() ? 0 : next[-1];
  return whole + (time - previous) / (*next - previous);
}

}  // namespace

std::vector<HostFlow> flows_out_of(const topology::Topology& platform,
                                   const topology::Hierarchy& hierarchy, topology::SwitchId id,
                                   const std::vector<topology::HostId>& hosts) {
  const TwoSides sides(hierarchy, id, hosts);
  if (!platform.is_tree()) return spread_flows(platform, sides);
  std::vector<HostFlow> flows;
  for (std::size_t i = 0; i < sides.most_flows(); ++i)
    flows.emplace_back(sides.inside[i], sides.outside[i]);
  return flows;
}

std::vector<SaturationTest> saturation_tests(const topology::Topology& platform,
                                             const std::vector<topology::HostId>& host_of_rank) {
  return SaturationPlanner(platform, host_of_rank).tests();
}

double arrival_rate(std::span<const double> arrivals, double begin, double end) {
  return (messages_arrived_by(arrivals, end) - messages_arrived_by(arrivals, begin)) /
         (end - begin);
}

}  // namespace mpitwin::plan
