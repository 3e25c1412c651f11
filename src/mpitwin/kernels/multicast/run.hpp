#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

/// The library's multicast algorithms beside MPI_Bcast and the bound that the links set.
Prepared prepare_multicast(scenario::Keys& keys, const harness::Job& job);

}  // namespace mpitwin::kernels
