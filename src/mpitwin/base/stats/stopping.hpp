#pragma once

#include <limits>
#include <vector>

namespace mpitwin::stats {

/// Repeat until the median's confidence interval lies within `precision` of it. A fixed count is
/// the rule whose minimum is its maximum.
struct StoppingRule {
  int minimum = 30;
  int maximum = 1000;
  double precision = 0.025;
  double confidence = 0.95;
  /// Once sampling has taken this long, five samples are enough.
  double max_time = std::numeric_limits<double>::infinity();

  static StoppingRule exactly(int count) { return {.minimum = count, .maximum = count}; }

  bool is_precise(const std::vector<double>& samples) const;
  /// How many more samples to take before asking again; 0 when done. `elapsed` is how long
  /// taking `samples` took.
  int next_batch(const std::vector<double>& samples, double elapsed = 0) const;
};

}  // namespace mpitwin::stats
