#pragma once

#include <mpi.h>

#include <functional>

#include "mpitwin/base/units.hpp"
#include "mpitwin/plan/congestors.hpp"

namespace mpitwin::patterns {

using plan::congestor_memory;
using plan::CongestorOptions;
using plan::CongestorPattern;

struct CongestorControl {
  /// Called once.
  std::function<void()> at_full_load = [] {};
  /// Asked after each further round of bursts, until it says yes. The ranks need not agree on when,
  /// but it must come to say yes on all of them.
  std::function<bool()> should_stop;
};

/// What one rank moved between reaching full load and being told to stop. A hub reports nothing, so
/// that a sum over the ranks counts each byte once.
struct Throughput {
  Bytes bytes = 0;
  double seconds = 0;
};

/// Collective over `comm`: loads the network until told to stop, and leaves no message in flight.
/// Throws InputError unless a burst holds between a byte and `limits::message_bytes`.
Throughput congest(const CongestorOptions& options, const CongestorControl& control, MPI_Comm comm);

}  // namespace mpitwin::patterns
