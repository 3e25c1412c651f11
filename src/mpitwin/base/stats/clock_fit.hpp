#pragma once

#include <deque>

namespace mpitwin::stats {

/// One reading of a remote clock, from the quickest of several round trips.
struct ClockReading {
  /// The local time halfway through that round trip.
  double local = 0;
  double remote = 0;
  /// Half the round trip: `remote` cannot be wrong by more.
  double uncertainty = 0;
};

/// A remote clock as a straight line over the local one: through the latest reading, with the slope
/// of the last two seconds. Without readings the two clocks are taken to agree.
class ClockFit {
 public:
  void add(const ClockReading& reading);

  double remote_time(double local) const {
    return latest_.remote + (local - latest_.local) * (1 + drift_);
  }
  double local_time(double remote) const {
    return latest_.local + (remote - latest_.remote) / (1 + drift_);
  }
  /// For how long after the latest reading the line adds little to that reading's own error.
  double horizon() const;

 private:
  std::deque<ClockReading> readings_;
  ClockReading latest_;
  double drift_ = 0;
};

}  // namespace mpitwin::stats
