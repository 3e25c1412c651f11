#include "mpitwin/base/stats/clock_fit.hpp"

#include <cmath>

namespace mpitwin::stats {

void ClockFit::add(const ClockReading& reading) {
  if (!first_) first_ = reading;
  latest_ = reading;
  const double elapsed = reading.local - first_->local;
  const double gained = reading.remote - first_->remote - elapsed;
  // A gain that the readings' own errors could explain would add error, not remove it.
  const bool significant = std::abs(gained) > first_->uncertainty + reading.uncertainty;
  drift_ = significant && elapsed > 0 ? gained / elapsed : 0;
}

}  // namespace mpitwin::stats
