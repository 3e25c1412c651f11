#pragma once

#include <functional>
#include <string>

#include "mpitwin/kernels/harness/context.hpp"
#include "mpitwin/scenario/settings.hpp"

namespace mpitwin::kernels {

/// A kernel whose keys have been read and whose work has been planned.
struct Prepared {
  /// The most that one rank holds in payload buffers, for refusing or folding a large run.
  Bytes payload_bytes = 0;
  /// Collective over the launch. Simulated ranks all call the same object, so what it captures is
  /// shared and must not change.
  std::function<void(const harness::Context&)> run;
  /// The most messages that one rank has in flight; the simulator keeps a record of each.
  int messages_in_flight = 1;
};

/// Reads all of a kernel's keys, refuses what the job cannot run (InputError), and plans. It makes
/// no MPI call, and runs for every kernel of a scenario before anything is measured.
using Prepare = Prepared (*)(scenario::Keys& keys, const harness::Job& job);

/// Throws InputError, at `where`, if no kernel has this name.
Prepare find_kernel(const std::string& name, const Location& where);

}  // namespace mpitwin::kernels
