#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::report {

/// Every switch and cable as SVG: in tiers, round a circle if switches are cabled side by side, or
/// plane by plane for a torus. `loads`, by link and from 0 to 1, give the cables' widths. Empty for
/// a network that is not wired, or too large to make out.
std::optional<std::string> draw_fabric(const topology::Topology& platform, const std::string& title,
                                       const std::vector<double>& loads = {});

/// That, or else its hierarchy.
std::string draw_network(const topology::Topology& platform, const std::string& title);

}  // namespace mpitwin::report
