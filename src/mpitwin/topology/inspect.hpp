#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/topology/read.hpp"

namespace mpitwin::topology {

struct Inspection {
  std::vector<Finding> findings;
  /// Unless a finding is fatal.
  std::optional<Topology> topology;
};

/// `check` and `parse` in one reading.
Inspection inspect(std::string_view text, const std::string& file);

}  // namespace mpitwin::topology
