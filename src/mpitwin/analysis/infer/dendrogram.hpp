#pragma once

#include <vector>

#include "mpitwin/analysis/infer/infer.hpp"

/// The two ways of fitting a tree to pair times that `infer_hierarchy` chooses between.
namespace mpitwin::infer {

/// Nodes 0 to hosts - 1 are the hosts. Any others that are not dropped are switches.
struct Dendrogram {
  struct Node {
    int parent = topology::none;
    /// The time from it to its parent.
    double length = 0;
    bool is_dropped = false;
  };
  std::vector<Node> nodes;
  int root = topology::none;
};

/// Every pair under a switch takes the same time, which rises towards the root. This averages
/// noise best.
Dendrogram fit_levels(const PairTimes& times);

/// A pair takes the sum of its links, each of which has a time of its own: neighbour joining,
/// rooted at its centre. It is cubic in the hosts.
Dendrogram fit_links(const PairTimes& times);

/// The root mean square of the logarithms of measured over fitted times.
double scatter_about(const Dendrogram& tree, const PairTimes& times);

/// How many standard errors a gap must reach, where it was the best of `choices` to be found.
double errors_needed(double choices);

}  // namespace mpitwin::infer
