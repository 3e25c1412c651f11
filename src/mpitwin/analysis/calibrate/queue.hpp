#pragma once

#include <vector>

#include "mpitwin/analysis/calibrate/calibrate.hpp"

namespace mpitwin::calibrate {

/// Gives the twin queues, if the inputs hold a probe that met any.
void add_queues(const std::vector<Input>& inputs, Calibration& calibration);

}  // namespace mpitwin::calibrate
