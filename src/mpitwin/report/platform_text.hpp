#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/topology.hpp"

/// Platforms in words.
namespace mpitwin::report {

/// "8 hosts, 3 switches on 2 levels"
std::string summary(const topology::Topology& cluster);

/// Why the props of a twin cannot be used, if they are corrupt or from a newer release.
std::optional<std::string> fault_in_twin(const topology::Topology& cluster);

/// A table of the route's links, and the time of a lone message of each size.
std::string describe_route(const topology::Topology& cluster, topology::HostId from,
                           topology::HostId to, const std::vector<Bytes>& sizes);

}  // namespace mpitwin::report
