#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>
#include <utility>

#include "mpitwin/analysis/infer/dendrogram.hpp"

namespace mpitwin::infer {
namespace {

/// The logarithms of some pairs' times.
struct LogTimes {
  double sum = 0;
  double count = 0;

  double mean() const { return sum / count; }
};

/// A binary tree, each switch with the pairs that meet in it.
struct Merges {
  Dendrogram tree;
  std::vector<LogTimes> meeting;
};

/// Joins the two groups that are most surely close: a lone low time does not beat a low mean.
class AverageLinkage {
 public:
  AverageLinkage(const PairTimes& times, double noise)
      : hosts_(at(times.size())),
        noise_(noise),
        sums_(hosts_ * hosts_),
        sizes_(hosts_, 1),
        nearest_(hosts_) {
    for (std::size_t a = 0; a < hosts_; ++a) {
      for (std::size_t b = 0; b < hosts_; ++b)
        sum(a, b) = a == b ? 0 : std::log(times(static_cast<int>(a), static_cast<int>(b)));
      active_.push_back(a);
      node_of_.push_back(static_cast<int>(a));
    }
    for (const std::size_t group : active_) find_nearest(group);
  }

  Merges run() && {
    Merges merges{{std::vector<Dendrogram::Node>(hosts_)}, std::vector<LogTimes>(hosts_)};
    while (active_.size() > 1) {
      const std::size_t kept = *std::ranges::min_element(
          active_, {}, [this](std::size_t group) { return nearest_[group]; });
      const std::size_t gone = nearest_[kept].second;
      merges.tree.root = count_of(merges.tree.nodes);
      merges.tree.nodes.emplace_back();
      merges.meeting.push_back({sum(kept, gone), sizes_[kept] * sizes_[gone]});
      merges.tree.nodes[at(node_of_[kept])].parent = merges.tree.nodes[at(node_of_[gone])].parent =
          merges.tree.root;
      node_of_[kept] = merges.tree.root;
      merge(kept, gone);
    }
    return merges;
  }

 private:
  double& sum(std::size_t a, std::size_t b) { return sums_[a * hosts_ + b]; }

  double distance(std::size_t a, std::size_t b) {
    const double pairs = sizes_[a] * sizes_[b];
    return sum(a, b) / pairs + 2 * noise_ / std::sqrt(pairs);
  }

  void find_nearest(std::size_t group) {
    nearest_[group] = {std::numeric_limits<double>::infinity(), group};
    for (const std::size_t other : active_) {
      if (other != group)
        nearest_[group] = std::min(nearest_[group], {distance(group, other), other});
    }
  }

  void merge(std::size_t kept, std::size_t gone) {
    std::erase(active_, gone);
    sizes_[kept] += sizes_[gone];
    for (const std::size_t other : active_) sum(other, kept) = sum(kept, other) += sum(gone, other);
    for (const std::size_t other : active_) {
      const auto [before, nearest] = nearest_[other];
      if (other != kept && distance(other, kept) <= before + 1e-9)
        nearest_[other] = {distance(other, kept), kept};
      else if (other == kept || nearest == kept || nearest == gone)
        find_nearest(other);
    }
  }

  std::size_t hosts_;
  double noise_;
  std::vector<double> sums_;
  std::vector<double> sizes_;
  std::vector<std::pair<double, std::size_t>> nearest_;
  std::vector<std::size_t> active_;
  std::vector<int> node_of_;
};

/// Half a switch's time lies below it.
void set_lengths(Merges& merges) {
  const auto height = [&](int node) {
    const LogTimes& meeting = merges.meeting[at(node)];
    return meeting.count == 0 ? 0 : std::exp(meeting.mean()) / 2;
  };
  for (int node = 0; node < count_of(merges.tree.nodes); ++node) {
    Dendrogram::Node& lower = merges.tree.nodes[at(node)];
    if (lower.parent != topology::none) lower.length = height(lower.parent) - height(node);
  }
}

/// Dissolves switches into their parents, the least distinct first, until all that are left differ
/// from theirs by more than noise explains.
void drop_indistinct(Merges& merges, int hosts, double noise) {
  std::vector<Dendrogram::Node>& nodes = merges.tree.nodes;
  const double needed = errors_needed(hosts);
  for (;;) {
    std::pair weakest(1.0, topology::none);
    for (int node = hosts; node < merges.tree.root; ++node) {
      if (nodes[at(node)].is_dropped) continue;
      const LogTimes& own = merges.meeting[at(node)];
      const LogTimes& above = merges.meeting[at(nodes[at(node)].parent)];
      const double error = noise * std::sqrt(1 / own.count + 1 / above.count);
      weakest = std::min(
          weakest, {(above.mean() - own.mean()) / std::max(least_level_gap, needed * error), node});
    }
    const int dropped = weakest.second;
    if (dropped == topology::none) return;
    const int parent = nodes[at(dropped)].parent;
    nodes[at(dropped)].is_dropped = true;
    merges.meeting[at(parent)].sum += merges.meeting[at(dropped)].sum;
    merges.meeting[at(parent)].count += merges.meeting[at(dropped)].count;
    for (Dendrogram::Node& node : nodes) {
      if (node.parent == dropped) node.parent = parent;
    }
  }
}

/// Few switches have both hosts and switches below them, so less evidence will do to give such
/// hosts a leaf of their own.
void gather_stray_hosts(Merges& merges, const PairTimes& times, double noise) {
  constexpr double errors_for_a_leaf = 1.5;
  std::vector<Dendrogram::Node>& nodes = merges.tree.nodes;
  std::map<int, std::vector<int>> strays;
  for (const Dendrogram::Node& node : std::span(nodes).subspan(at(times.size()))) {
    if (!node.is_dropped) strays[node.parent];
  }
  for (int host = 0; host < times.size(); ++host) {
    if (strays.contains(nodes[at(host)].parent)) strays[nodes[at(host)].parent].push_back(host);
  }
  for (const auto& [parent, hosts] : strays) {
    LogTimes own;
    for (const int a : hosts) {
      for (const int b : hosts) {
        if (a < b) own = {own.sum + std::log(times(a, b)), own.count + 1};
      }
    }
    if (own.count == 0) continue;
    const LogTimes rest{merges.meeting[at(parent)].sum - own.sum,
                        merges.meeting[at(parent)].count - own.count};
    if (rest.mean() - own.mean() <
        std::max(least_level_gap, errors_for_a_leaf * noise / std::sqrt(own.count)))
      continue;
    for (const int host : hosts) nodes[at(host)].parent = count_of(nodes);
    nodes.push_back({parent});
    merges.meeting[at(parent)] = rest;
    merges.meeting.push_back(own);
  }
}

Merges fit_with_noise(const PairTimes& times, double noise) {
  Merges merges = AverageLinkage(times, noise).run();
  drop_indistinct(merges, times.size(), noise);
  gather_stray_hosts(merges, times, noise);
  set_lengths(merges);
  return merges;
}

}  // namespace

Dendrogram fit_levels(const PairTimes& times) {
  // A first fit, which takes the times as exact, tells how noisy they are.
  return fit_with_noise(times, scatter_about(fit_with_noise(times, 0).tree, times)).tree;
}

}  // namespace mpitwin::infer
