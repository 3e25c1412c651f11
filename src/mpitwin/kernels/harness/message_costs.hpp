#pragma once

#include <string>
#include <vector>

#include "mpitwin/kernels/harness/loop.hpp"

/// The parts of a message's cost that a ping-pong alone cannot tell apart.
namespace mpitwin::harness {

/// Collective over `pair`. `one_way` is the median one-way time of `bytes`, which sets how long a
/// rank waits for its peer.
std::vector<double> message_cost_samples(const Context& context, const comm::Team& pair,
                                         const std::string& metric, Bytes bytes, double one_way,
                                         const Repetitions& repetitions);

}  // namespace mpitwin::harness
