#pragma once

#include "mpitwin/base/stats/clock_fit.hpp"
#include "mpitwin/comm/team.hpp"

namespace mpitwin::comm {

/// The clock of a team's leader, as read from this rank.
class Clock {
 public:
  /// Collective over `team`. The first call finds the offset, and later ones with the same leader
  /// the drift as well.
  void synchronise(const Team& team);
  /// The seconds after which to synchronise again.
  double horizon() const { return fit_.horizon(); }

  double now() const;
  void pause_until(double time) const;
  /// What `now` reads past the time of a `pause_until` when nothing is done between them.
  double own_cost() const;

 private:
  stats::ClockFit fit_;
  int leader_ = 0;
};

}  // namespace mpitwin::comm
