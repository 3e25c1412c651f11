#pragma once

#include <string>
#include <vector>

#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/topology.hpp"

/// Where a collective's bytes go.
namespace mpitwin::loads {

/// One direction of a link.
struct LinkLoad {
  topology::Hop lane;
  double bytes = 0;
  /// How long those keep it busy.
  double seconds = 0;
};

/// The shared links that one call of `pattern` crosses, the busiest first. `hosts` has each rank's.
/// A library's collective runs the algorithm that the platform's twin would. Empty for an unknown
/// pattern, and for a call of millions of messages.
std::vector<LinkLoad> link_loads(const topology::Topology& platform,
                                 const std::vector<topology::HostId>& hosts,
                                 const std::string& pattern, Bytes bytes);

}  // namespace mpitwin::loads
