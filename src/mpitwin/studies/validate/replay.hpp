#pragma once

#include <string>

#include "mpitwin/analysis/compare/compare.hpp"
#include "mpitwin/backends/launch/launch.hpp"

namespace mpitwin::validate {

/// The platform file that describes the hosts of `result`; empty if it had none, or that can no
/// longer be read.
std::string platform_of(const results::Result& result);

/// Compares `measured` with its replay on the file `platform`: its own scenario on the same hosts,
/// if it has one, and any other series from its key. Throws RunError if a simulation fails.
compare::Comparison on_platform(const results::Result& measured, const std::string& platform,
                                const compare::Options& options = {},
                                const launch::Options& simulator = {});

}  // namespace mpitwin::validate
