#pragma once

#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::plan {

/// Whether a message between two of `victims` can compete for a link with a message between two
/// hosts of one group of `congestors`.
bool share_a_link(const topology::Topology& platform, const std::vector<topology::HostId>& victims,
                  const std::vector<std::vector<topology::HostId>>& congestors);

}  // namespace mpitwin::plan
