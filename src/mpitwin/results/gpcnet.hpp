#pragma once

#include <string>

#include "mpitwin/results/result.hpp"

namespace mpitwin::results {

/// A result's congestion tests in the tables, names and units of the GPCNeT benchmark. Throws
/// InputError if it has none.
std::string gpcnet_text(const Result& result);

}  // namespace mpitwin::results
