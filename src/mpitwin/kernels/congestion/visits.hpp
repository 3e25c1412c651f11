#pragma once

#include "mpitwin/base/stats/histogram.hpp"
#include "mpitwin/kernels/congestion/steps.hpp"
#include "mpitwin/patterns/subcommunicators.hpp"

namespace mpitwin::kernels::congestion {

/// What one victim saw.
struct Observation {
  stats::Histogram times;
  stats::Histogram bandwidths;
  int visits = 0;
  /// While it was sampling: the time that passed, and how much of it it had a core.
  double elapsed = 0;
  double on_core = 0;
};

/// Collective over the victims, whose slices visit each ring together. Every rank keeps samples of
/// its own.
/// Throws RunError if a payload arrives wrong.
Observation visit_rings(const harness::Context& context, const Test& test,
                        const patterns::CongestionComms& comms);

}  // namespace mpitwin::kernels::congestion
