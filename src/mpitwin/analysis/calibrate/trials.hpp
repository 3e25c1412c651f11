#pragma once

#include <vector>

#include "mpitwin/analysis/calibrate/evidence.hpp"

namespace mpitwin::calibrate {

/// The tests of `saturation` whose hosts the platform has. Launches with the same flows give one,
/// with their medians.
std::vector<Trial> trials_in(const std::vector<Input>& inputs, const topology::Topology& platform);

}  // namespace mpitwin::calibrate
