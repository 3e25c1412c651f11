#pragma once

#include <string>
#include <vector>

#include "mpitwin/results/result.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::trust {

/// Gives each time of one simulated launch its expected error, unless it rests on links that
/// nothing measured. The series must have their grounds. `rank_hosts` has one name a rank.
void set_expected_errors(results::Result& launch, const twin::Twin& twin,
                         const topology::Topology& platform,
                         const std::vector<std::string>& rank_hosts);

}  // namespace mpitwin::trust
