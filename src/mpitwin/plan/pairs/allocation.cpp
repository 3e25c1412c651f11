#include "mpitwin/plan/pairs/allocation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/plan/pairs/crowds.hpp"
#include "mpitwin/plan/pairs/route_span.hpp"
#include "mpitwin/plan/pairs/saturation.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/reshape.hpp"

namespace mpitwin::plan {
namespace {

using AllocatedHosts = std::vector<topology::HostId>;

class AllocationPlanner {
 public:
  explicit AllocationPlanner(const topology::Topology& given)
      : platform_(topology::is_wired(given) ? given : topology::as_tree(given)),
        hierarchy_(platform_),
        classes_(topology::link_classes(platform_)),
        adds_up_(platform_.is_tree() || topology::is_adaptive(platform_)),
        everyone_(platform_.hosts().size()) {
    constexpr std::size_t most_classes = 64;
    if (classes_.all.size() > most_classes)
      throw InputError("its links have more than 64 different values, and so form no classes");
    std::iota(everyone_.begin(), everyone_.end(), 0);
    const Crowds crowds(platform_, classes_, everyone_);
    for (int id = 0; id < count_of(classes_.all); ++id) {
      std::vector<HostFlow> flows = crowd_of(id, crowds, everyone_);
      const std::size_t enough = flows_to_fill(id, flows);
      can_be_filled_.push_back(at(flows_apart(id, flows)) >= enough);
      if (adds_up_) flows.resize(std::min(flows.size(), enough));
      while (!flows.empty() && at(flows_apart(id, {flows.begin(), flows.end() - 1})) >= enough)
        flows.pop_back();
      wanted_.push_back(std::move(flows));
    }
    for (const Crowds::Way& way : crowds.ways()) ways_.emplace(counts_of(way.route), way.ends);
    for (const std::vector<HostFlow>& flows : wanted_) {
      for (const auto& [from, to] : flows)
        ways_.emplace(counts_of(topology::static_route(platform_, from, to)), HostFlow{from, to});
    }
    for (const auto& [counts, ends] : ways_) all_routes_.add(counts);
  }

  std::vector<ClassCoverage> coverage_by(const AllocatedHosts& hosts) const {
    const Crowds crowds(platform_, classes_, hosts);
    const RouteSpan span = span_of(crowds);
    std::vector<ClassCoverage> all;
    for (int id = 0; id < count_of(classes_.all); ++id) {
      const topology::LinkClass& each = classes_.all[at(id)];
      if (!is_judged(id)) continue;
      // As much of the class's own latency as any routes show.
      RouteSpan::Counts own(classes_.all.size() + 1);
      for (const RouteSpan::Counts& unit : all_routes_.basis()) {
        for (std::size_t i = 0; i < own.size(); ++i) own[i] += unit[at(id)] * unit[i];
      }
      all.push_back({each.name, count_of(each.links), span.holds(own),
                     flows_apart(id, crowd_of(id, crowds, hosts)), flows_apart(id, wanted_[at(id)]),
                     can_be_filled_[at(id)]});
    }
    return all;
  }

  AllocatedHosts smallest() const {
    std::set<topology::HostId> chosen;
    for (const std::vector<HostFlow>& flows : wanted_) {
      for (const auto& [from, to] : flows) chosen.insert({from, to});
    }
    RouteSpan span = span_of({platform_, classes_, {chosen.begin(), chosen.end()}});
    for (const auto& [counts, ends] : ways_) {
      if (span.add(counts)) chosen.insert({ends.first, ends.second});
    }
    constexpr std::size_t most_to_prune = 64;
    AllocatedHosts hosts(chosen.begin(), chosen.end());
    for (std::size_t i = hosts.size() <= most_to_prune ? hosts.size() : 0; i-- > 0;) {
      AllocatedHosts fewer = hosts;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (fewer.empty() || !std::ranges::all_of(coverage_by(fewer), &ClassCoverage::is_determined))
        continue;
      hosts = std::move(fewer);
    }
    return hosts;
  }

 private:
  bool is_judged(int id) const {
    const std::string& tier = classes_.all[at(id)].tier;
    return tier != "backbone" && tier != "limiter";
  }

  /// The last count is for the two ends, which take time of their own where they have no links.
  RouteSpan::Counts counts_of(const topology::Route& route) const {
    RouteSpan::Counts counts(classes_.all.size() + 1);
    counts.back() = 1;
    for (const topology::Hop hop : route) {
      const int id = classes_.of_link[at(hop.link)];
      if (!is_judged(id)) continue;
      ++counts[at(id)];
      if (classes_.all[at(id)].tier == topology::host_tier) counts.back() = 0;
    }
    return counts;
  }

  RouteSpan span_of(const Crowds& crowds) const {
    std::set<RouteSpan::Counts> distinct;
    for (const Crowds::Way& way : crowds.ways()) distinct.insert(counts_of(way.route));
    RouteSpan span;
    for (const RouteSpan::Counts& counts : distinct) span.add(counts);
    return span;
  }

  /// The switch whose uplinks are of that class, and have the most of `hosts` on both sides.
  topology::SwitchId owner_of(int id, const AllocatedHosts& hosts) const {
    std::vector<int> under(at(hierarchy_.switch_count()));
    for (const topology::HostId host : hosts) {
      for (auto up = hierarchy_.leaf_of(host); up != topology::none; up = hierarchy_.parent(up))
        ++under[at(up)];
    }
    topology::SwitchId best = topology::none;
    int most = -1;
    for (topology::SwitchId each = 1; each < hierarchy_.switch_count(); ++each) {
      const std::vector<topology::LinkId>& uplinks = platform_.switch_at(each).uplinks;
      const int flows = std::min(under[at(each)], count_of(hosts) - under[at(each)]);
      if (uplinks.empty() || classes_.of_link[at(uplinks.front())] != id || flows <= most) continue;
      best = each;
      most = flows;
    }
    return best;
  }

  std::vector<HostFlow> crowd_of(int id, const Crowds& crowds, const AllocatedHosts& hosts) const {
    if (!is_judged(id)) return {};
    const topology::SwitchId owner = adds_up_ ? owner_of(id, hosts) : topology::none;
    if (owner != topology::none) return flows_out_of(platform_, hierarchy_, owner, hosts);
    if (classes_.all[at(id)].tier != topology::host_tier)
      return crowds.onto_one_link(id, most_flows_on_a_cable);
    for (const Crowds::Way& way : crowds.ways()) {
      if (classes_.of_link[at(way.route.front().link)] == id ||
          classes_.of_link[at(way.route.back().link)] == id)
        return {way.ends};
    }
    return {};
  }

  /// Flows that also share a cable of another class count as one, since that may fill first.
  int flows_apart(int id, const std::vector<HostFlow>& flows) const {
    if (adds_up_) return count_of(flows);
    std::map<topology::Hop, int> loads;
    int overlap = 1;
    for (const auto& [from, to] : flows) {
      for (const topology::Hop hop : platform_.route(from, to)) {
        if (classes_.of_link[at(hop.link)] != id) overlap = std::max(overlap, ++loads[hop]);
      }
    }
    return count_of(flows) / overlap;
  }

  /// They must offer clearly more than it carries.
  std::size_t flows_to_fill(int id, const std::vector<HostFlow>& flows) const {
    const topology::Link& link = platform_.link(classes_.all[at(id)].links.front());
    if (flows.empty() || classes_.all[at(id)].tier == topology::host_tier) return 1;
    if (platform_.is_tree() && has_assumed_bandwidth(platform_, link)) return flows.size();
    const topology::SwitchId owner = adds_up_ ? owner_of(id, everyone_) : topology::none;
    const double capacity = owner == topology::none
                                ? link.bandwidth
                                : capacity_of(platform_, platform_.switch_at(owner).uplinks);
    const double one_flow = platform_.bandwidth(platform_.route(flows[0].first, flows[0].second));
    return static_cast<std::size_t>(std::min(std::ceil(1.2 * capacity / one_flow), 1e9));
  }

  topology::Topology platform_;
  topology::Hierarchy hierarchy_;
  topology::LinkClasses classes_;
  /// A switch's uplinks act as one.
  bool adds_up_;
  AllocatedHosts everyone_;
  /// By class.
  std::vector<std::vector<HostFlow>> wanted_;
  std::vector<bool> can_be_filled_;
  /// A pair for each kind of route.
  std::map<RouteSpan::Counts, HostFlow> ways_;
  RouteSpan all_routes_;
};

}  // namespace

std::vector<ClassCoverage> coverage_by(const topology::Topology& platform,
                                       std::vector<topology::HostId> hosts) {
  std::ranges::sort(hosts);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  return AllocationPlanner(platform).coverage_by(hosts);
}

std::vector<topology::HostId> hosts_to_allocate(const topology::Topology& platform) {
  return AllocationPlanner(platform).smallest();
}

}  // namespace mpitwin::plan
