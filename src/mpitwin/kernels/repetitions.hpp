#pragma once

#include "mpitwin/base/stats/stopping.hpp"
#include "mpitwin/scenario/settings.hpp"

namespace mpitwin::kernels {

struct Repetitions {
  stats::StoppingRule rule;
  /// Untimed runs after the one that verifies the payload.
  int warm_up = 2;
  /// Further seconds of silence before each common start.
  double rest = 0;
};

/// Reads `repetitions`, `min_repetitions`, `max_repetitions`, `precision`, `confidence`,
/// `max_time` and `warm_up`, which all kernels share.
Repetitions read_repetitions(scenario::Keys& keys, const Repetitions& defaults = {});

}  // namespace mpitwin::kernels
