#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

/// Point-to-point models of a whole cluster, from one pair for each kind of route through each
/// switch and a few spot checks.
Prepared prepare_p2p_model(scenario::Keys& keys, const harness::Job& job);

}  // namespace mpitwin::kernels
