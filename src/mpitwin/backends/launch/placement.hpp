#pragma once

#include <string>
#include <vector>

#include "mpitwin/backends/options.hpp"
#include "mpitwin/scenario/scenario.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::launch {

/// All hosts of a platform, in its own order; `with_slots` makes each of their cores a slot.
std::vector<Candidate> candidates_in(const topology::Topology& platform, bool with_slots);

/// The host of each rank. `source` names the candidates in the refusal of too many ranks.
std::vector<std::string> place_ranks(const scenario::Scenario& scenario,
                                     std::vector<Candidate> candidates, const std::string& source);

/// Divides the bandwidth of each fault's links by its slowdown.
void apply_faults(topology::Topology& platform, const std::vector<scenario::Fault>& faults);

}  // namespace mpitwin::launch
