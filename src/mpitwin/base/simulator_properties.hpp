#pragma once

/// How mpitwin-sim tells its ranks what only it knows: as properties of the outermost zone.
namespace mpitwin::simulator_properties {

/// The MPI library whose collectives are imitated.
inline constexpr const char* library = "mpitwin/imitates";
/// With a collective's name appended: its latest algorithm.
inline constexpr const char* algorithm = "mpitwin/algorithm/";

}  // namespace mpitwin::simulator_properties
