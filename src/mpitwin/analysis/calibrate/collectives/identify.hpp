#pragma once

#include <vector>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/analysis/calibrate/collectives/times.hpp"

namespace mpitwin::calibrate {

/// Finds, for each collective and range of sizes, the algorithm that explains `times` on the
/// calibrated network, and adds it to the twin with its correction and its errors.
void identify_collectives(const std::vector<CollectiveTime>& times, Calibration& calibration);

}  // namespace mpitwin::calibrate
