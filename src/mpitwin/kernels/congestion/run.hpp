#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

/// How much noisy neighbours slow a job down; docs/kernels/congestion.md has the method.
Prepared prepare_congestion(scenario::Keys& keys, const harness::Job& job);

}  // namespace mpitwin::kernels
