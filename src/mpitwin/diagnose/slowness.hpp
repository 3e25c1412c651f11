#pragma once

#include <vector>

#include "mpitwin/diagnose/expectation.hpp"

namespace mpitwin::diagnose {

struct Slowness {
  std::vector<Finding> findings;
  /// Slow pairs too many and too scattered to be faults: structure that the hierarchy lacks.
  int scattered_pairs = 0;
  /// The pairs that were slower than expected, whatever explains them.
  std::vector<Sighting> slow;
  std::vector<Level> levels;
  /// Unrated uplinks that are slower than their peers only as far as they serve fewer hosts.
  std::vector<std::string> scaled_uplinks;
};

/// Picks, one after another, the link or switch whose slowness explains most of what is still
/// unexplained and is not belied by a quick pair. What is left over are slow pairs.
Slowness explain_slowness(const Fabric& fabric, const std::vector<Bytes>& sizes,
                          const std::vector<Sighting>& sightings, const Expectation& expectation);

}  // namespace mpitwin::diagnose
