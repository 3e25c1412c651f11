#pragma once

#include <string>
#include <vector>

#include "mpitwin/backends/sim/hooks.hpp"

namespace mpitwin::simulator {

/// Follows what the program sends. When the simulation ends, prints on standard error `marker`, the
/// number of the run time's basis, and its reason. `loaded` must outlive the simulation.
void report_basis(const LoadedTwin& loaded, const std::vector<std::string>& rank_hosts,
                  const std::string& marker);

}  // namespace mpitwin::simulator
