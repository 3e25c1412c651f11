#pragma once

/// How mpitwin-sim tells its ranks what only it knows: as properties of the outermost zone.
namespace mpitwin::simulator_properties {

/// The MPI library whose collectives are imitated.
inline constexpr const char* library = "mpitwin/imitates";
/// With a collective's name appended: its latest algorithm.
inline constexpr const char* algorithm = "mpitwin/algorithm/";
/// With a collective's name appended: it is there unless SMPI's own algorithm runs.
inline constexpr const char* own = "mpitwin/own/";
/// The other way round: what the ranks ask for, such as "allreduce+ring".
inline constexpr const char* forced = "mpitwin/forced";

}  // namespace mpitwin::simulator_properties
