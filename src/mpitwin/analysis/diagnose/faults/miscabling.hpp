#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/finding.hpp"
#include "mpitwin/analysis/diagnose/survey/pair_sightings.hpp"

namespace mpitwin::diagnose {

/// Whether hosts are plainly nearer to those of their own switch than to others.
bool tells_switches_apart(const Fabric& fabric, const Rows& rows);

/// Finds the hosts that are far from their own switch's hosts and as near to another's as those are
/// to each other, and moves them there. `rows` hold the times at `bytes`.
std::vector<Finding> correct_cabling(Fabric& fabric, const Rows& rows, Bytes bytes);

}  // namespace mpitwin::diagnose
