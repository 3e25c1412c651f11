#include "mpitwin/stats/stopping.hpp"

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/stats/order.hpp"

namespace mpitwin::stats {

bool StoppingRule::is_precise(const std::vector<double>& samples) const {
  if (samples.empty()) return false;
  const Interval interval = median_interval(samples, confidence);
  const double centre = median(samples);
  return interval.confidence >= confidence &&
         std::max(centre - interval.low, interval.high - centre) <= precision * centre;
}

int StoppingRule::next_batch(const std::vector<double>& samples) const {
  const int taken = count_of(samples);
  if (taken < minimum) return minimum - taken;
  if (taken >= maximum || is_precise(samples)) return 0;
  // Growing by half keeps the number of looks, and so the chance of a lucky stop, small.
  return std::clamp(taken / 2, 1, maximum - taken);
}

}  // namespace mpitwin::stats
