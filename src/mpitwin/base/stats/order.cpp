#include "mpitwin/base/stats/order.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace mpitwin::stats {

double quantile(std::vector<double> values, double probability) {
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  const double position = probability * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()),
                   position - std::floor(position));
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

Interval median_interval(std::vector<double> values, double confidence) {
  std::ranges::sort(values);
  // The number of values below the median is binomial(n, 1/2). Leaving out k values at each end
  // misses the median with probability 2 P(that number <= k).
  const auto n = static_cast<double>(values.size());
  double log_probability = -n * std::log(2.0);
  double missed = 2 * std::exp(log_probability);
  std::size_t left_out = 0;
  while (2 * left_out + 3 <= values.size()) {
    const auto k = static_cast<double>(left_out + 1);
    log_probability += std::log((n - k + 1) / k);
    const double missed_next = missed + 2 * std::exp(log_probability);
    if (missed_next > 1 - confidence) break;
    missed = missed_next;
    ++left_out;
  }
  return {values[left_out], values[values.size() - 1 - left_out], 1 - missed};
}

}  // namespace mpitwin::stats
