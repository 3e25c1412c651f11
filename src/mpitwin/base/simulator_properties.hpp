#pragma once

/// How mpitwin-sim and its ranks tell each other what only they know: as properties of the
/// outermost zone.
namespace mpitwin::simulator_properties {

/// The MPI library whose collectives are imitated.
inline constexpr const char* library = "mpitwin/imitates";
/// Set if the platform has no noise, token bucket or profile.
inline constexpr const char* exact = "mpitwin/repeats_exactly";
/// Set if the platform has no profile.
inline constexpr const char* can_share_quickly = "mpitwin/can_share_quickly";
/// The ranks set this one, to "yes" or "no", while no message is under way; see QuickSharing.
inline constexpr const char* quick_sharing = "mpitwin/quick_sharing";
/// With a collective's name appended: its latest algorithm.
inline constexpr const char* algorithm = "mpitwin/algorithm/";
/// With a collective's name appended: it is there unless SMPI's own algorithm runs.
inline constexpr const char* own = "mpitwin/own/";
/// The other way round: what the ranks ask for, such as "allreduce+ring".
inline constexpr const char* forced = "mpitwin/forced";

}  // namespace mpitwin::simulator_properties
