#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpitwin/backends/options.hpp"

/// What would take a call before the rules are looked at.
namespace mpitwin::tune {

/// By their names in the library, such as "coll_han_priority" and
/// "MPIR_CVAR_BCAST_INTRA_ALGORITHM".
using Parameters = std::map<std::string, std::string>;

/// Those of the environment, over those that `ompi_info` reports if it belongs to `library`, which
/// is a version text.
Parameters parameters_here(const std::string& library, const launch::Options& options);

/// The jobs that were studied.
struct Shapes {
  bool has_one_host = false;
  /// Several hosts, with several ranks on one.
  bool has_full_hosts = false;
};

/// A sentence for each component or parameter that would leave rules without effect.
std::vector<std::string> takeovers(const std::string& library, const Parameters& parameters,
                                   Shapes shapes);

}  // namespace mpitwin::tune
