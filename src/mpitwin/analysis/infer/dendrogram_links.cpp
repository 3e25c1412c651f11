#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "mpitwin/analysis/infer/dendrogram.hpp"

namespace mpitwin::infer {
namespace {

using topology::none;

/// Saitou and Nei's method. The groups that are left occupy the first rows and columns.
Dendrogram join_neighbours(const PairTimes& times) {
  const std::size_t hosts = at(times.size());
  std::vector distance(hosts, std::vector<double>(hosts));
  std::vector<double> total(hosts);
  std::vector<int> node_of;
  for (int a = 0; a < times.size(); ++a) {
    for (int b = 0; b < times.size(); ++b) total[at(a)] += distance[at(a)][at(b)] = times(a, b);
    node_of.push_back(a);
  }

  Dendrogram tree{std::vector<Dendrogram::Node>(hosts)};
  for (std::size_t left = hosts; left > 1; --left) {
    const double others = std::max(static_cast<double>(left) - 2, 1.0);
    std::tuple best(std::numeric_limits<double>::infinity(), std::size_t{0}, std::size_t{1});
    for (std::size_t a = 0; a < left; ++a) {
      for (std::size_t b = a + 1; b < left; ++b) {
        const double criterion = others * distance[a][b] - total[a] - total[b];
        if (criterion < std::get<0>(best)) best = {criterion, a, b};
      }
    }
    const auto [unused, kept, gone] = best;
    const double between = distance[kept][gone];
    const double length = between / 2 + (total[kept] - total[gone]) / (2 * others);
    tree.root = count_of(tree.nodes);
    tree.nodes[at(node_of[kept])] = {tree.root, length};
    tree.nodes[at(node_of[gone])] = {tree.root, between - length};
    tree.nodes.emplace_back();
    node_of[kept] = tree.root;

    total[kept] = 0;
    for (std::size_t other = 0; other < left; ++other) {
      if (other == kept || other == gone) continue;
      const double joined = (distance[kept][other] + distance[gone][other] - between) / 2;
      total[other] -= joined + between;
      total[kept] += distance[kept][other] = distance[other][kept] = joined;
    }
    std::swap(distance[gone], distance[left - 1]);
    for (std::size_t other = 0; other < left; ++other)
      distance[other][gone] = distance[other][left - 1];
    total[gone] = total[left - 1];
    node_of[gone] = node_of[left - 1];
  }
  return tree;
}

/// Makes the point `above` over `node`, on the way to its parent, the root.
void reroot(Dendrogram& tree, int node, double above) {
  const int root = count_of(tree.nodes);
  tree.nodes.emplace_back();
  Dendrogram::Node turned = std::exchange(tree.nodes[at(node)], {root, above});
  turned.length -= above;
  for (int below = root; turned.parent != none;) {
    const int next = turned.parent;
    turned = std::exchange(tree.nodes[at(next)], {below, turned.length});
    below = next;
  }
  tree.root = root;
}

int farthest_host(const Dendrogram& tree, int hosts, double& distance) {
  std::pair farthest(-1.0, 0);
  for (int host = 0; host < hosts; ++host) {
    double depth = 0;
    for (int node = host; node != tree.root; node = tree.nodes[at(node)].parent)
      depth += tree.nodes[at(node)].length;
    farthest = std::max(farthest, {depth, host});
  }
  distance = farthest.first;
  return farthest.second;
}

/// Halfway between the two hosts that lie farthest apart. Returns the time between those.
double root_at_centre(Dendrogram& tree, int hosts) {
  double diameter = 0;
  reroot(tree, farthest_host(tree, hosts, diameter), 0);
  int node = farthest_host(tree, hosts, diameter);
  double left = diameter / 2;
  for (; left > tree.nodes[at(node)].length && tree.nodes[at(node)].parent != tree.root;
       node = tree.nodes[at(node)].parent)
    left -= tree.nodes[at(node)].length;
  reroot(tree, node, node < hosts ? tree.nodes[at(node)].length : left);
  return diameter;
}

class LinkPruner {
 public:
  /// `typical` is the time of distant pairs, whose noise enters the length of every link.
  LinkPruner(Dendrogram& tree, int hosts, double noise, double typical)
      : tree_(tree), hosts_(hosts), noise_(noise), typical_(typical), children_(tree.nodes.size()) {
    for (int node = 0; node < count_of(tree.nodes); ++node) {
      if (node != tree.root) children_[at(tree.nodes[at(node)].parent)].push_back(node);
    }
  }

  /// The root splits one link in two. If one part is dropped, the other takes over its length.
  void run() {
    const std::vector<int> halves = children_[at(tree_.root)];
    prune(tree_.root);
    for (const std::size_t side : {0U, 1U}) {
      const Dendrogram::Node& half = tree_.nodes[at(halves[side])];
      if (!half.is_dropped || tree_.nodes[at(halves[1 - side])].is_dropped) continue;
      for (const int lifted : children_[at(halves[side])])
        tree_.nodes[at(lifted)].length -= half.length;
      tree_.nodes[at(halves[1 - side])].length += half.length;
    }
  }

 private:
  struct Below {
    double hosts = 0;
    /// Summed over those hosts.
    double depth = 0;
    /// The pairs that meet here.
    double pairs = 0;
  };

  /// From the bottom up. A link is kept if crossing it twice adds enough to the pairs below it.
  Below prune(int node) {
    if (node < hosts_) return {1, 0, 0};
    Below all;
    std::vector<int> kept;
    for (const int child : children_[at(node)]) {
      const Below part = prune(child);
      Dendrogram::Node& link = tree_.nodes[at(child)];
      all.pairs += all.hosts * part.hosts;
      all.hosts += part.hosts;
      all.depth += part.depth + part.hosts * link.length;
      if (child < hosts_ || is_distinct(link.length, part)) {
        kept.push_back(child);
        continue;
      }
      link.is_dropped = true;
      all.pairs += part.pairs;
      for (const int lifted : children_[at(child)]) {
        tree_.nodes[at(lifted)] = {node, tree_.nodes[at(lifted)].length + link.length};
        kept.push_back(lifted);
      }
    }
    children_[at(node)] = std::move(kept);
    return all;
  }

  bool is_distinct(double length, const Below& below) const {
    if (below.pairs == 0) return false;
    const double time = 2 * below.depth / below.hosts;
    const double outside = hosts_ - below.hosts;
    const double error =
        noise_ * std::sqrt(1 / below.pairs + std::pow(typical_ / time, 2) / outside);
    return 2 * length / time > std::max(least_level_gap, errors_needed(hosts_) * error);
  }

  Dendrogram& tree_;
  int hosts_;
  double noise_;
  double typical_;
  std::vector<std::vector<int>> children_;
};

}  // namespace

Dendrogram fit_links(const PairTimes& times) {
  Dendrogram tree = join_neighbours(times);
  const double noise = scatter_about(tree, times);
  const double diameter = root_at_centre(tree, times.size());
  LinkPruner(tree, times.size(), noise, diameter).run();
  return tree;
}

}  // namespace mpitwin::infer
