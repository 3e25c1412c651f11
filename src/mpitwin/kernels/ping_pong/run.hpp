#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

/// What messages between two ranks cost: time, overheads, gap and protocol.
Prepared prepare_ping_pong(scenario::Keys& keys, const harness::Job& job);

}  // namespace mpitwin::kernels
