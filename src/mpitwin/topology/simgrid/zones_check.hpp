#pragma once

#include <set>
#include <vector>

#include "mpitwin/topology/simgrid/zones.hpp"

namespace mpitwin::topology {

/// For each point, a host that is it or lies inside it, or `none`.
std::vector<HostId> sample_hosts(const Zones& zones);

/// Reports, zone by zone, the first pair that hosts would need a route between and that has none.
void report_missing_routes(const Zones& zones, const Topology& topology, Findings& findings);

/// The zones whose routes differ from those of `tree`, which was built from them.
std::set<ZoneId> zones_unlike(const Topology& tree, const Zones& zones);

}  // namespace mpitwin::topology
