#pragma once

#include <thread>

#include "mpitwin/kernels/runner/journal.hpp"

namespace mpitwin::runner {

/// Fails the run once `journal` has seen no progress for `timeout` seconds of wall time. It sleeps
/// in a thread of its own, and makes no MPI call.
class Watchdog {
 public:
  Watchdog(Journal& journal, double timeout);

 private:
  std::jthread thread_;
};

}  // namespace mpitwin::runner
