#pragma once

#include "mpitwin/topology/mesh/wiring.hpp"

/// For those who build a network anew from the parts of another.
namespace mpitwin::topology {

/// Its options, props and remarks, and no host, switch or link.
Topology without_network(const Topology& topology);

/// Gives each host of `built` the loopback of its model in `source`. Like fat pipes become one.
void copy_loopbacks(const Topology& source, const std::vector<HostId>& models, Topology& built);

/// Names the links "FROM--TO", and "FROM--TO#2" for a second between the same two.
void name_cables(const Wiring& wiring, Topology& topology);

}  // namespace mpitwin::topology
