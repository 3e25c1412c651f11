#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

/// Grows and shrinks the job round a stencil, and says when each resize has paid for itself.
Prepared prepare_elastic(scenario::Keys& keys, const harness::Job& job);

/// All that a spawned rank program does: it works in the elastic kernel that spawned it.
void join_elastic_kernel();

}  // namespace mpitwin::kernels
