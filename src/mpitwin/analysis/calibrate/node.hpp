#pragma once

#include <vector>

#include "mpitwin/analysis/calibrate/collectives/times.hpp"
#include "mpitwin/analysis/calibrate/evidence.hpp"

namespace mpitwin::calibrate {

/// Adds what several ranks of a node reached together: streams of many pairs or both ways, IMB's
/// Sendrecv, and the bytes that a collective had to move by any algorithm.
void add_full_nodes(const std::vector<Input>& inputs,
                    const std::vector<CollectiveTime>& collectives, Evidence& evidence);

/// `loopback` is what one pair of ranks reaches within a host of so many `cores`.
twin::Node fit_node(const Evidence& evidence, double loopback, int cores);

}  // namespace mpitwin::calibrate
