#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/compare/compare.hpp"
#include "mpitwin/launch/launch.hpp"

namespace mpitwin::compare {

struct Replay {
  results::Result result;
  /// The measured series that could not be replayed.
  std::vector<Unmatched> excused;
};

/// Simulates on the file `platform` what `measured` measured: its own scenario on the same hosts,
/// if it has one, and any other series from its key. Throws RunError if a simulation fails.
Replay replay(const results::Result& measured, const std::string& platform,
              const launch::Options& simulator = {});

/// Tells which series the twin in the file `platform` was fitted on. For a platform that records
/// no calibration it is empty.
KeyTest fitted_series(const std::string& platform);
/// The same for the `platform_of` a simulated result.
KeyTest fitted_series(const results::Result& simulated);

/// The platform file that `result` ran on; empty if it had none, or that can no longer be read.
std::string platform_of(const results::Result& result);

/// `replay`, then `compare` with what the twin was fitted on.
Comparison validate(const results::Result& measured, const std::string& platform,
                    Options options = {}, const launch::Options& simulator = {});

}  // namespace mpitwin::compare
