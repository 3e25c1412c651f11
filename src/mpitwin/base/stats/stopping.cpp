#include "mpitwin/base/stats/stopping.hpp"

#include <algorithm>
#include <cmath>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::stats {

bool StoppingRule::is_precise(const std::vector<double>& samples) const {
  if (samples.empty()) return false;
  const Interval interval = median_interval(samples, confidence);
  const double centre = median(samples);
  return interval.confidence >= confidence &&
         std::max(centre - interval.low, interval.high - centre) <= precision * centre;
}

int StoppingRule::next_batch(const std::vector<double>& samples, double elapsed) const {
  const int taken = count_of(samples);
  if (taken >= maximum || (taken >= minimum && is_precise(samples))) return 0;
  // Growing by half keeps the number of looks, and so the chance of a lucky stop, small.
  const int wanted = taken < minimum ? minimum - taken : std::clamp(taken / 2, 1, maximum - taken);
  if (std::isinf(max_time)) return wanted;

  constexpr int fewest = 5;
  if (taken < fewest) return std::min(wanted, fewest - taken);
  const double affordable = elapsed > 0 ? (max_time - elapsed) * taken / elapsed : wanted;
  return static_cast<int>(std::clamp<double>(affordable, 0, wanted));
}

}  // namespace mpitwin::stats
