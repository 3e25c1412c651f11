#pragma once

#include "mpitwin/calibrate/protocol.hpp"
#include "mpitwin/model/twin.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::calibrate {

/// The SimGrid options under which stock smpirun gives `level`'s times on its reference route,
/// within `stock_tolerance`. SimGrid has one table for the whole platform.
topology::Props stock_options(const model::Level& level, const Protocol& protocol);
inline constexpr double stock_tolerance = 0.005;

}  // namespace mpitwin::calibrate
