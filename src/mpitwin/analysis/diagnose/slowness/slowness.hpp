#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/baseline/sound_times.hpp"

namespace mpitwin::diagnose {

struct Slowness {
  std::vector<Finding> findings;
  /// For each element, whether the link above it is slow, or ends in a slow switch.
  std::vector<bool> slow_links;
  /// Slow pairs too many and too scattered to be faults: structure that the hierarchy lacks.
  int scattered_pairs = 0;
  /// The pairs that were slower than expected, whatever explains them.
  std::vector<Sighting> slow;
  std::vector<Level> levels;
};

/// Explains the sightings and load tests by slow links and switches, and what is left over by slow
/// pairs.
Slowness explain_slowness(const Survey& survey, const Fabric& fabric,
                          const std::vector<Sighting>& sightings, const Expectation& expectation,
                          const Options& options);

}  // namespace mpitwin::diagnose
