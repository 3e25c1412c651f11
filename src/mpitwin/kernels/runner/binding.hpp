#pragma once

#include "mpitwin/comm/team.hpp"
#include "mpitwin/kernels/seat.hpp"

namespace mpitwin::runner {

struct Binding {
  kernels::Seat seat;
  /// Of the whole machine.
  int cores = 0;
};

/// Collective. If the leader `binds`, ranks that were started on the same CPUs of one machine take
/// a core of those each; or a hardware thread each if cores are too few; or else stay as they are.
/// Simulated ranks have no binding.
Binding take_seat(const comm::Team& world, bool binds);

}  // namespace mpitwin::runner
