#pragma once

#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// A SimGrid platform need not join all its hosts. Throws InputError, which names the two, if a
/// route between two of these `hosts` is missing.
void require_routes(const Topology& topology, const std::vector<std::string>& hosts);

}  // namespace mpitwin::topology
