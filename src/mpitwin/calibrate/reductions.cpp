#include "mpitwin/calibrate/reductions.hpp"

#include <algorithm>

namespace mpitwin::calibrate {

void choose_reductions(const std::vector<Input>& inputs, Calibration& calibration) {
  const bool is_simulated = std::ranges::all_of(
      inputs, [](const Input& input) { return input.result.provenance.backend == "sim"; });
  topology::Props& config = calibration.platform.config;
  if (is_simulated || config.contains("smpi/coll-selector")) return;
  // Open MPI's rules, which also come closer to MPICH than SMPI's imitation of that does.
  config.try_emplace("smpi/allreduce", "ompi");
  // Their reduce is cut into so many segments that it takes too long to simulate.
  config.try_emplace("smpi/reduce", "binomial");
}

}  // namespace mpitwin::calibrate
