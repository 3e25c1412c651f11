#pragma once

#include <optional>
#include <vector>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/twin/terms/queue.hpp"

namespace mpitwin::calibrate {

/// The congestion kernel's probe behind some greedy flows.
struct ProbeReading {
  int flows = 0;
  double round_trip_time = 0;
  /// Of all the flows together.
  double throughput = 0;
  /// How many links the probe has in common with the first flow.
  int shared_links = 1;
};

/// A delay that grows with the flows shows their windows, and one that stays shows the buffer.
/// Empty if no load doubled the idle round trip. `readings` ascend by flows, from 0.
std::optional<twin::QueueLimits> fit_queue_limits(const std::vector<ProbeReading>& readings);

/// Gives the twin queues, if the inputs hold a probe that met any.
void add_queues(const std::vector<Input>& inputs, Calibration& calibration);

}  // namespace mpitwin::calibrate
