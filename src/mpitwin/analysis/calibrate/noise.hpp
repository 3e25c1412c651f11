#pragma once

#include <vector>

#include "mpitwin/analysis/calibrate/curves.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::calibrate {

/// Sizes within `band_width` pool their samples, each relative to its own launch's median. Stalls
/// are told apart by how their frequency changes from size to size: a message's stays, a host's
/// grows with the time that a sample takes, and a spell's follows no rule.
std::vector<twin::NoiseBand> fit_noise(const Samples& samples, const fitting::Curve& time);

}  // namespace mpitwin::calibrate
