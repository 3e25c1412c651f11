#pragma once

#include <optional>
#include <string>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/cli/command.hpp"

namespace mpitwin::cli {

/// What the user knows of a cluster and a measurement may not show.
struct ClusterArguments {
  std::optional<int> cores;
  std::string oversubscription;

  void add_to(Command& command);
  /// Throws InputError.
  calibrate::Options options() const;
};

}  // namespace mpitwin::cli
