#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

/// What a host's link and each uplink carry under as many greedy flows as the job can offer.
Prepared prepare_saturation(scenario::Keys& keys, const harness::Job& job);

}  // namespace mpitwin::kernels
