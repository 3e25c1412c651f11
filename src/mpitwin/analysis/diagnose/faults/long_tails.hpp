#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/finding.hpp"
#include "mpitwin/analysis/diagnose/survey/pair_sightings.hpp"

namespace mpitwin::diagnose {

/// Hosts many of whose pairs have a tail far longer, for their median, than other hosts' pairs, in
/// the rounds and alone. `rows` hold the times at the survey's smallest size.
std::vector<Finding> find_heavy_tails(const Survey& survey, const Fabric& fabric, const Rows& rows);

}  // namespace mpitwin::diagnose
