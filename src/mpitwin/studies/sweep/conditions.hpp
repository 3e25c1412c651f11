#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/backends/launch/launch.hpp"

namespace mpitwin::sweep {

/// Sixteen hexadecimal digits that stand for `text`.
std::string digest_of(std::string_view text);

/// A digest of all that decides a result beside its scenario and platform: the options and the
/// programs and, unless it is simulated, the machines and the MPI library's settings. For a job
/// array, `sbatch_arguments` stand for the machines. Throws InputError if a program is missing.
std::string conditions_of(const launch::Options& options,
                          const std::optional<std::vector<std::string>>& sbatch_arguments);

}  // namespace mpitwin::sweep
