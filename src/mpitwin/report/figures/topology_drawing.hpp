#pragma once

#include <map>
#include <string>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::report {

/// The hierarchy as SVG, with the root on the left and a row for each switch's hosts. Where there
/// are too many rows, runs of like switches show their first two and their last. `captions`, by a
/// switch's name, go under that name.
std::string draw_topology(const topology::Topology& platform, const std::string& title,
                          const std::map<std::string, std::string>& captions = {});

}  // namespace mpitwin::report
