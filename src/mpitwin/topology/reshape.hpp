#pragma once

#include <optional>
#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// The same hosts and switches as a tree in which each has exactly one uplink, the root aside.
/// Parallel links become one of their summed bandwidth, and links in a row one of the narrowest
/// bandwidth and their summed latency. A torus, which has no levels, becomes a single switch.
Topology as_tree(const Topology& topology);

/// A tree with another number of racks (switches that have hosts), or of hosts in each. Racks and
/// hosts are dropped from the end. New ones are copies of the old ones in turn, with their links'
/// values and all props. Throws InputError if the platform is no tree, or has no uplink to copy.
Topology resized(const Topology& topology, std::optional<int> rack_count,
                 std::optional<int> hosts_per_rack);

/// What a host's or switch's `uplinks` carry together, side by side or, in a tree, in a row.
double capacity_of(const Topology& topology, const std::vector<LinkId>& uplinks);

/// The links to slow down for a fault in this switch's uplink. Throws InputError for the root.
std::vector<LinkId> links_above(const Topology& topology, SwitchId id);

}  // namespace mpitwin::topology
