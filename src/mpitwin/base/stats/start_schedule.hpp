#pragma once

#include <vector>

namespace mpitwin::stats {

/// When the repetitions of a batch start. Each has a window to itself, so no message is needed to
/// start it and none disturbs it.
struct StartSchedule {
  double first = 0;
  double window = 0;

  double start(int repetition) const { return first + window * repetition; }

  /// The durations of the repetitions that began on time and on a quiet network. `ready` is when
  /// the last rank learnt of the schedule, and `finishes` holds each repetition's last finish.
  /// An overrun costs the samples after it, never itself, so the tail is kept.
  std::vector<double> durations(double ready, const std::vector<double>& finishes) const;
};

inline constexpr double longest_rest = 100e-6;

/// A window that all but the slowest of `durations` fit with room to spare.
double window_for(const std::vector<double>& durations);

}  // namespace mpitwin::stats
