#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/calibrate/input.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::calibrate {

/// The network that the twin will have, of at least two hosts, without an earlier twin's props and
/// network options. In order of preference it is `given`, a flat one of `hosts`, the hierarchy that
/// `p2p_model` ran on, or the measured hosts under one switch. What is assumed goes to `notes`.
topology::Topology twin_layout(const std::vector<Input>& inputs,
                               const std::optional<topology::Topology>& given,
                               std::optional<int> hosts, int least_hosts,
                               std::vector<std::string>& notes);

/// The host of each rank, for a job whose hosts lay under different leaf switches. Empty if the
/// platform has too few of those.
std::vector<std::string> one_host_a_leaf(const topology::Topology& platform, int ranks,
                                         int ranks_per_host);

/// Gives each host `cores`, or else those that the topology states, or else those of the machine
/// that was measured, or else a core for every rank.
void set_cores(topology::Topology& tree, const std::vector<Input>& inputs,
               std::optional<int> cores);

}  // namespace mpitwin::calibrate
