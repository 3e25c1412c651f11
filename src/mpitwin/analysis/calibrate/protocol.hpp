#pragma once

#include <vector>

#include "mpitwin/analysis/calibrate/curves.hpp"

namespace mpitwin::calibrate {

/// Between two neighbouring sizes, time steps away from both their lines.
struct ProtocolSwitch {
  Bytes below = 0;
  Bytes above = 0;
  /// The time after the step over the time before it.
  double step = 1;
};

struct Protocol {
  /// Smaller messages travel before their receive is posted.
  Bytes eager_limit = 0;
  /// For smaller messages MPI_Send returns before they arrive. Never below `eager_limit`.
  Bytes buffered_limit = 0;
  /// Whether overheads showed the limits; otherwise they are a step in time, or the usual 64 KiB.
  bool measured = false;
  std::vector<ProtocolSwitch> switches;
};

Protocol find_protocol(const Curves& curves);

}  // namespace mpitwin::calibrate
