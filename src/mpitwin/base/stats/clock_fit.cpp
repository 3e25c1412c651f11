#include "mpitwin/base/stats/clock_fit.hpp"

#include <algorithm>
#include <cmath>

namespace mpitwin::stats {
namespace {

/// NTP and warmth change a clock's rate, so older readings tell of another drift.
constexpr double drift_memory = 2;
/// A drift of 20 parts in a million is 40 ns in this time.
constexpr double shortest_horizon = 2e-3;

}  // namespace

void ClockFit::add(const ClockReading& reading) {
  readings_.push_back(latest_ = reading);
  while (readings_.size() > 2 && reading.local - readings_.front().local > drift_memory)
    readings_.pop_front();
  const ClockReading& first = readings_.front();
  const double elapsed = reading.local - first.local;
  const double gained = reading.remote - first.remote - elapsed;
  // A gain that the readings' own errors could explain would add error, not remove it.
  const bool significant = std::abs(gained) > first.uncertainty + reading.uncertainty;
  drift_ = significant && elapsed > 0 ? gained / elapsed : 0;
}

double ClockFit::horizon() const {
  if (readings_.empty()) return drift_memory;
  const double span = latest_.local - readings_.front().local;
  return span > drift_memory ? shortest_horizon : std::max(span / 16, shortest_horizon);
}

}  // namespace mpitwin::stats
