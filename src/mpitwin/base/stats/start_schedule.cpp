#include "mpitwin/base/stats/start_schedule.hpp"

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::stats {

std::vector<double> StartSchedule::durations(double ready,
                                             const std::vector<double>& finishes) const {
  std::vector<double> kept;
  for (int i = 0; i < count_of(finishes); ++i) {
    if (ready <= start(i)) kept.push_back(std::max(finishes[at(i)] - start(i), 0.0));
    ready = finishes[at(i)];
  }
  return kept;
}

double window_for(const std::vector<double>& durations) {
  // In a long rest caches cool, which a short operation would then measure.
  constexpr double shortest_rest = 3e-6;
  const double slow = quantile(durations, 0.9);
  return 1.25 * slow + std::clamp(4 * slow, shortest_rest, longest_rest);
}

}  // namespace mpitwin::stats
