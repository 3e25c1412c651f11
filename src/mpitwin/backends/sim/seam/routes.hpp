#pragma once

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::simulator::seam {

/// From now on messages cross the links of `platform`, by its routes, whatever the zones of the
/// loaded platform say. Both have the same hosts.
void take_routes_from(topology::Topology platform);

}  // namespace mpitwin::simulator::seam
