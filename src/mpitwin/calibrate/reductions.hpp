#pragma once

#include <vector>

#include "mpitwin/calibrate/calibrate.hpp"

namespace mpitwin::calibrate {

/// Gives the twin of a real cluster the kind of reductions that real MPI libraries run. SMPI's own
/// send every rank's vector to one root.
void choose_reductions(const std::vector<Input>& inputs, Calibration& calibration);

}  // namespace mpitwin::calibrate
