#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/survey/pair_sightings.hpp"

namespace mpitwin::diagnose {

/// Rates the bandwidths of a tree whose topology states none. What each link was seen to carry, in
/// pairs alone and under load, suggests a design for the links in its place, and all are held to
/// it.
void rate_from_measurements(Fabric& fabric, const Survey& survey,
                            const std::vector<Sighting>& sightings);

}  // namespace mpitwin::diagnose
