#pragma once

#include <vector>

namespace mpitwin::stats {

/// Interpolates between order statistics. NaN when `values` is empty.
double quantile(std::vector<double> values, double probability);
double median(std::vector<double> values);

struct Interval {
  double low = 0;
  double high = 0;
  /// The confidence really reached. Five values, say, cannot give more than 0.9375.
  double confidence = 0;
};

/// A distribution-free interval for the median: the closest pair of order statistics that reaches
/// `confidence`, or the whole range if none does. `values` must not be empty.
Interval median_interval(std::vector<double> values, double confidence = 0.95);

}  // namespace mpitwin::stats
