#pragma once

#include "mpitwin/backends/sim/options.hpp"

namespace mpitwin::simulator {

/// Runs an SMPI program in this process, which SimGrid allows once, and returns its exit status.
/// A deadlock ends the process with status 3. Throws InputError if a file is missing.
int simulate(const Options& options);

}  // namespace mpitwin::simulator
