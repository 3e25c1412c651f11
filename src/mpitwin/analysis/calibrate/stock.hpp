#pragma once

#include "mpitwin/analysis/calibrate/protocol.hpp"
#include "mpitwin/topology/topology.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::calibrate {

/// The SimGrid options under which stock smpirun gives `level`'s times on its reference route,
/// within `stock_tolerance`. SimGrid has one table for the whole platform.
topology::Props stock_options(const twin::Level& level, const Protocol& protocol);
inline constexpr double stock_tolerance = 0.005;

}  // namespace mpitwin::calibrate
