#pragma once

#include <string>
#include <vector>

#include "mpitwin/base/stats/stopping.hpp"
#include "mpitwin/scenario/settings.hpp"

namespace mpitwin::kernels {

struct Repetitions {
  stats::StoppingRule rule;
  /// Untimed runs after the one that verifies the payload.
  int warm_up = 2;
  /// Further seconds of silence before each common start.
  double rest = 0;
  /// A simulation's budget has lowered the rule's limits.
  bool is_budgeted = false;

  /// What to tell the reader of a series that ended with `samples`, or nothing.
  std::string shortfall(const std::vector<double>& samples) const;
  static constexpr const char* are_alike =
      "without noise repetitions are alike, so one that was simulated stands for the rest";
};

/// Reads `repetitions`, `min_repetitions`, `max_repetitions`, `precision`, `confidence`,
/// `max_time` and `warm_up`, which all kernels share.
Repetitions read_repetitions(scenario::Keys& keys, const Repetitions& defaults = {});

}  // namespace mpitwin::kernels
