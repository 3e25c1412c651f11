#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

/// The completion time of collectives: the MPI library's own, and spelled-out ones.
Prepared prepare_collective(scenario::Keys& keys, const harness::Job& job);

}  // namespace mpitwin::kernels
