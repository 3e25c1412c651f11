#pragma once

#include <algorithm>

#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::kernels::elastic {

struct Schedule {
  /// The job's sizes, in order.
  std::vector<int> sizes;
  /// "auto", "spawn" or "pool".
  std::string source;
  /// The host of each rank up to the largest size, or none.
  std::vector<std::string> hosts;

  int largest() const { return std::ranges::max(sizes); }
};

struct Study {
  Schedule schedule;
  std::vector<Bytes> data;
  int iterations = 0;
  double extra_work = 0;
  /// Negative leaves it to the platform.
  double cell_time = -1;
  Repetitions repetitions;
  /// Of a simulation.
  twin::Twin twin;
};

}  // namespace mpitwin::kernels::elastic
