#pragma once

#include <vector>

#include "mpitwin/analysis/calibrate/calibrate.hpp"

namespace mpitwin::calibrate {

/// Learns from real runs of the elastic kernel what no simulation can tell: the cost of a spawn,
/// and of computing on a cell.
void add_resize_costs(const std::vector<Input>& inputs, Calibration& calibration);

}  // namespace mpitwin::calibrate
