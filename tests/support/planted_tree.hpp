#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <string>
#include <vector>

#include "mpitwin/analysis/infer/infer.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/topology/hierarchy.hpp"

/// Random trees with known times, for judging `infer::infer_hierarchy`.
namespace mpitwin::test {

struct TreeRecipe {
  /// A switch's pairs take from 1 + this to 2 times as long as those of a switch below it.
  double least_gap = 0.2;
  /// Otherwise hosts under a shallow leaf are nearer to everyone, as with like cables throughout.
  bool equal_distances = true;
};

/// Two or three levels of 2 to 6 children, with leaves at unequal depths. Hosts' names and order
/// tell nothing.
inline topology::Topology planted_tree(Random& random, const TreeRecipe& recipe = {}) {
  topology::Topology tree;
  std::vector<double> height{1e-5};
  std::vector<int> levels_left{1 + static_cast<int>(random.below(2))};
  std::vector<topology::Host> hosts;
  const auto link = [&](double latency) {
    return std::vector{tree.add_link({"l" + std::to_string(tree.links().size()), 1e10, latency})};
  };
  tree.add_switch({"s0"});
  for (int id = 0; id < count_of(tree.switches()); ++id) {
    const bool is_leaf = levels_left[at(id)] == 0 || (id > 0 && random.below(4) == 0);
    for (std::size_t left = 2 + random.below(5); left-- > 0;) {
      if (is_leaf) {
        hosts.push_back(
            {.parent = id, .uplinks = link(recipe.equal_distances ? height[at(id)] : 2.5e-6)});
        continue;
      }
      height.push_back(height[at(id)] / std::lerp(1 + recipe.least_gap, 2, random.uniform()));
      levels_left.push_back(levels_left[at(id)] - 1);
      tree.add_switch(
          {"s" + std::to_string(height.size() - 1), id, link(height[at(id)] - height.back())});
    }
  }
  random.shuffle(hosts);
  for (topology::Host& host : hosts) {
    host.name = "h" + std::to_string(tree.hosts().size());
    tree.add_host(host);
  }
  return tree;
}

/// Within plus or minus `size`, evenly.
inline double even_noise(Random& random, double size) { return size * (2 * random.uniform() - 1); }

/// With the standard deviation `size`.
inline double normal_noise(Random& random, double size) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return size * radius * std::cos(2 * std::numbers::pi * random.uniform());
}

/// Each pair's latency times 1 + `noise()`.
template <class Noise>
infer::PairTimes times_on(const topology::Topology& tree, const Noise& noise) {
  std::vector<std::string> names;
  for (const topology::Host& host : tree.hosts()) names.push_back(host.name);
  infer::PairTimes times(names);
  for (int a = 0; a < times.size(); ++a) {
    for (int b = 0; b < a; ++b) times.set(a, b, tree.latency(tree.route(a, b)) * (1 + noise()));
  }
  return times;
}

/// The hosts under each switch. Unless `rooted`, the side of its uplink that lacks the first host.
inline std::set<std::set<std::string>> groups_of(const topology::Topology& tree,
                                                 bool rooted = true) {
  const topology::Hierarchy hierarchy(tree);
  std::set<std::set<std::string>> groups;
  for (int id = 1; id < hierarchy.switch_count(); ++id) {
    const bool flips = !rooted && hierarchy.is_under(0, id);
    std::set<std::string> group;
    for (int host = 0; host < hierarchy.host_count(); ++host) {
      if (hierarchy.is_under(host, id) != flips) group.insert(tree.host(host).name);
    }
    if (rooted || (group.size() > 1 && count_of(group) < hierarchy.host_count() - 1))
      groups.insert(group);
  }
  return groups;
}

}  // namespace mpitwin::test
