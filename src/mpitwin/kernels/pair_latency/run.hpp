#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

/// Every pair's one-way time, in rounds of disjoint pairs; then the suspects alone, and each uplink
/// under load. docs/kernels/pair_latency.md has the keys.
Prepared prepare_pair_latency(scenario::Keys& keys, const harness::Job& job);

}  // namespace mpitwin::kernels
