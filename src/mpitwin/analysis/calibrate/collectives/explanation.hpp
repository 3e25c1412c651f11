#pragma once

#include <vector>

#include "mpitwin/twin/terms/learnt_collectives.hpp"

namespace mpitwin::calibrate {

/// A measured time, and what an algorithm would spend on it within nodes and between them.
struct Observation {
  double seconds = 0;
  /// The standard deviation of its logarithm.
  double error = 0;
  double within = 0;
  double between = 0;

  /// The logarithm of the measured over the corrected time.
  double miss(const twin::Stretch& correction) const;
};

struct Explanation {
  twin::Stretch correction;
  /// Minus twice the logarithm of how likely the observations are under the algorithm.
  double cost = 0;
};

/// The algorithm either explains the times as it is, or needs a correction. One that needs none
/// is the better explanation, and so is a small correction than a large one.
Explanation explain(const std::vector<Observation>& observations);

/// For each row of `costs` the column that makes the least sum, if a change of column costs
/// `penalty`.
std::vector<std::size_t> cheapest_path(const std::vector<std::vector<double>>& costs,
                                       double penalty);

}  // namespace mpitwin::calibrate
