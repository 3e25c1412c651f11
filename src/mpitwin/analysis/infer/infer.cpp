#include "mpitwin/analysis/infer/infer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "mpitwin/analysis/infer/dendrogram.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/topology/generate.hpp"

namespace mpitwin::infer {
namespace {

double pairs_of(const PairTimes& times) { return times.size() * (times.size() - 1) / 2.0; }

double switches_in(const Dendrogram& tree, const PairTimes& times) {
  return static_cast<double>(std::ranges::count(tree.nodes, false, &Dendrogram::Node::is_dropped) -
                             times.size());
}

/// The hosts of each switch get the mean of their links.
Dendrogram with_like_hosts(Dendrogram tree, int hosts) {
  std::vector<double> sums(tree.nodes.size());
  std::vector<int> counts(tree.nodes.size());
  const std::span leaves = std::span(tree.nodes).first(at(hosts));
  for (const Dendrogram::Node& host : leaves) {
    sums[at(host.parent)] += host.length;
    ++counts[at(host.parent)];
  }
  for (Dendrogram::Node& host : leaves)
    host.length = sums[at(host.parent)] / counts[at(host.parent)];
  return tree;
}

/// A root over just one host and one switch says no more than that this host's link is slow.
Dendrogram without_needless_root(Dendrogram tree, int hosts) {
  std::vector<int> below;
  for (int node = 0; node < count_of(tree.nodes); ++node) {
    if (!tree.nodes[at(node)].is_dropped && tree.nodes[at(node)].parent == tree.root)
      below.push_back(node);
  }
  if (below.size() != 2 || below[0] >= hosts || below[1] < hosts) return tree;
  tree.nodes[at(tree.root)].is_dropped = true;
  tree.root = below[1];
  tree.nodes[at(below[0])] = {tree.root,
                              tree.nodes[at(below[0])].length + tree.nodes[at(tree.root)].length};
  tree.nodes[at(tree.root)] = {};
  return tree;
}

/// Switches are numbered in the order of their first hosts.
topology::Topology topology_of(const Dendrogram& fitted, const std::vector<std::string>& hosts) {
  topology::Topology tree;
  tree.bandwidths_assumed = true;
  const auto uplinks_of = [&](int node, const std::string& name) {
    return std::vector{tree.add_link(
        {name, topology::assumed_link.bandwidth, std::max(fitted.nodes[at(node)].length, 0.0)})};
  };
  std::vector<topology::SwitchId> switch_of(fitted.nodes.size(), topology::none);
  switch_of[at(fitted.root)] = tree.add_switch({"root"});
  const auto parent_of = [&](int node) { return fitted.nodes[at(node)].parent; };
  for (int host = 0; host < count_of(hosts); ++host) {
    std::vector<int> missing;
    for (int node = parent_of(host); switch_of[at(node)] == topology::none; node = parent_of(node))
      missing.push_back(node);
    for (auto node = missing.rbegin(); node != missing.rend(); ++node) {
      const std::string name = fmt::format("switch-{}", tree.switches().size());
      switch_of[at(*node)] = tree.add_switch(
          {name, switch_of[at(parent_of(*node))], uplinks_of(*node, name + "-uplink")});
    }
    tree.add_host({hosts[at(host)], switch_of[at(parent_of(host))],
                   uplinks_of(host, hosts[at(host)] + "-link")});
  }
  return tree;
}

}  // namespace

PairTimes::PairTimes(std::vector<std::string> hosts) : hosts_(std::move(hosts)) {
  if (size() > most_hosts)
    throw InputError(
        fmt::format("a hierarchy is inferred for at most {} hosts, not {}", most_hosts, size()));
  times_.resize(hosts_.size() * hosts_.size());
}

void PairTimes::set(int a, int b, double seconds) {
  times_[at(a) * hosts_.size() + at(b)] = times_[at(b) * hosts_.size() + at(a)] = seconds;
}

double errors_needed(double choices) { return std::sqrt(2 * std::log(choices)) + 1.4; }

double scatter_about(const Dendrogram& tree, const PairTimes& times) {
  // Hosts rise through the tree in groups, and each pair is counted where its groups meet.
  std::vector<int> waiting(tree.nodes.size());
  for (const Dendrogram::Node& node : tree.nodes) {
    if (!node.is_dropped && node.parent != topology::none) ++waiting[at(node.parent)];
  }
  std::vector<std::vector<std::pair<int, double>>> arrived(tree.nodes.size());
  double squares = 0;
  for (int host = 0; host < times.size(); ++host) {
    arrived[at(host)] = {{host, 0}};
    for (int node = host; node != tree.root && waiting[at(node)] == 0;
         node = tree.nodes[at(node)].parent) {
      auto rising = std::exchange(arrived[at(node)], {});
      auto& above = arrived[at(tree.nodes[at(node)].parent)];
      for (auto& [a, depth] : rising) {
        depth += tree.nodes[at(node)].length;
        for (const auto& [b, other] : above)
          squares += std::pow(std::log(times(a, b) / std::max(depth + other, 1e-12)), 2);
      }
      above.insert(above.end(), rising.begin(), rising.end());
      --waiting[at(tree.nodes[at(node)].parent)];
    }
  }
  return std::sqrt(squares / std::max(pairs_of(times) - switches_in(tree, times), 1.0));
}

Inference infer_hierarchy(const PairTimes& times) {
  constexpr int most_hosts_for_links = 2048;
  const Dendrogram by_levels = without_needless_root(fit_levels(times), times.size());
  const double scatter = scatter_about(by_levels, times);
  if (scatter > 1e-4 && times.size() > 3 && times.size() <= most_hosts_for_links) {
    // Schwarz's criterion: a further parameter must earn its keep.
    const auto cost = [&times](const Dendrogram& tree, double parameters) {
      return 2 * pairs_of(times) * std::log(scatter_about(tree, times)) +
             parameters * std::log(pairs_of(times));
    };
    const Dendrogram by_links = fit_links(times);
    const Dendrogram alike = with_like_hosts(by_links, times.size());
    const double own_cost = cost(by_links, switches_in(by_links, times) + times.size());
    const double alike_cost = cost(alike, 2 * switches_in(alike, times));
    const Dendrogram& better = own_cost < alike_cost ? by_links : alike;
    if (std::min(own_cost, alike_cost) < cost(by_levels, switches_in(by_levels, times)))
      return {topology_of(better, times.hosts()), scatter_about(better, times), true};
  }
  return {topology_of(by_levels, times.hosts()), scatter, false};
}

}  // namespace mpitwin::infer
