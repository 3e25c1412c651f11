#pragma once

#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/survey/pair_sightings.hpp"

namespace mpitwin::diagnose {

/// A hierarchy for a job that has no topology. Hosts that are among each other's nearest form a
/// group, and so do groups, level by level. One that is nobody's nearest joins the group nearest to
/// it: so a slow host stays among its peers, where a faithful clustering would give it a level of
/// its own and thereby excuse it. `noise`, the `scatter` of like times, widens what counts as
/// nearest.
Fabric guess_fabric(const std::vector<std::string>& hosts, const Rows& rows, double noise = 0);

}  // namespace mpitwin::diagnose
