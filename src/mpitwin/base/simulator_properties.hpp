#pragma once

/// How mpitwin-sim tells its ranks what only it knows, through SimGrid's properties.
namespace mpitwin::simulator_properties {

/// Of the outermost zone: the MPI library whose collectives are imitated.
inline constexpr const char* library = "mpitwin/imitates";
/// Of a communicator's rank 0, with a collective's name appended: its latest algorithm.
inline constexpr const char* algorithm = "mpitwin/algorithm/";

}  // namespace mpitwin::simulator_properties
