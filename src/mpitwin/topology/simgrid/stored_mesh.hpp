#pragma once

#include <optional>
#include <string_view>

#include "mpitwin/topology/findings.hpp"

/// A wired network that no zone of SimGrid's expresses is stored in props, on a simpler platform
/// for stock smpirun. docs/platforms.md describes both.
namespace mpitwin::topology {

/// The prop that holds the format's version.
inline constexpr std::string_view stored_mesh_marker = "mpitwin/fabric";

bool needs_stand_in(const Topology& topology);
/// That simpler platform, with the props; empty if none is needed.
std::optional<Topology> stand_in_for_simgrid(const Topology& topology);

/// The network that the props of `read` describe, or else `read`. Corrupt ones stop `findings`.
Topology with_stored_mesh(Topology read, Findings& findings);

}  // namespace mpitwin::topology
