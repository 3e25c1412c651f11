#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/analysis/calibrate/links/groups.hpp"
#include "mpitwin/topology/assumed.hpp"

namespace mpitwin::calibrate {
namespace {

/// Kaczmarz's method: each route in turn spreads its error over its unknown links. Where the
/// routes cannot tell links apart, that leaves them equal.
void solve_latencies(const GroupedTree& grouped, int height) {
  struct Equation {
    std::vector<LinkGroup*> unknown;
    double sum = 0;
  };
  std::vector<Equation> equations;
  for (const MeasuredRoute& route : grouped.routes) {
    if (grouped.hierarchy.height(grouped.hierarchy.lowest_common_switch(route.from, route.to)) !=
        height)
      continue;
    Equation& equation = equations.emplace_back(Equation{.sum = route.values.latency});
    for (LinkGroup* group : grouped.groups_on(route)) {
      equation.sum -= group->latency.value_or(0);
      if (!group->latency) equation.unknown.push_back(group);
    }
  }
  std::map<LinkGroup*, double> values;
  for (int sweep = 0; sweep < 300; ++sweep) {
    for (const Equation& equation : equations) {
      double error = equation.sum;
      double norm = 0;
      for (LinkGroup* group : equation.unknown) {
        error -= values[group];
        norm += static_cast<double>(std::ranges::count(equation.unknown, group));
      }
      for (LinkGroup* group : equation.unknown) values[group] += error / norm;
      for (LinkGroup* group : equation.unknown) values[group] = std::max(values[group], 0.0);
    }
  }
  // SimGrid scales a route's latency, so it must have some.
  for (const auto& [group, value] : values)
    group->latency = std::max(value, group->height < 0 ? 1e-9 : 0);
}

/// Gives a like group's latency to those that no higher level is yet to measure.
void borrow_latencies(GroupedTree& grouped, int height) {
  StandIns known;
  for (const auto& [place, group] : grouped.groups) {
    if (group.latency) known.add(group);
  }
  for (auto& [place, group] : grouped.groups) {
    const bool is_crossed_above =
        group.carried > 0 && grouped.hierarchy.height(group.above) > height;
    if (group.latency || is_crossed_above) continue;
    if (const LinkGroup* alike = known.most_like(group)) group.latency = alike->latency;
  }
}

}  // namespace

/// From the leaves up, so that each level explains only what those below it leave over.
void fit_latencies(GroupedTree& grouped, std::vector<std::string>& notes) {
  for (int height = 0; height <= grouped.hierarchy.height(topology::Hierarchy::root); ++height) {
    solve_latencies(grouped, height);
    borrow_latencies(grouped, height);
  }
  bool some_unmeasured = false;
  bool some_stated = false;
  for (const auto& [id, group] : grouped.group_of) {
    topology::Link& link = grouped.tree.link(id);
    const bool is_stated = !has_assumed_latency(grouped.tree, link);
    link.latency = group->latency.value_or(is_stated ? group->stated.latency : 0);
    if (!group->latency) grouped.unmeasured.latencies.insert(id);
    some_unmeasured |= !group->latency;
    some_stated |= !group->latency && is_stated;
  }
  if (!some_unmeasured) return;
  notes.push_back(
      fmt::format("no pair was measured across some levels (kernel p2p_model); their links add {}",
                  some_stated ? "the topology's latency" : "no latency"));
}

}  // namespace mpitwin::calibrate
