#pragma once

#include <string_view>

/// What the front end, the simulator and the player tell each other.
namespace mpitwin::trace::signals {

/// MPI_Pcontrol of this level, with a call's name, says that the next calls stand for that one.
inline constexpr int naming_level = 0x6d7077;

/// On standard error, before "rank 3 in MPI_Recv, event 17", if a replay cannot go on.
inline constexpr std::string_view stuck_marker = "@mpitwin-stuck ";

/// SimGrid options of ours. The first asks for the breakdown; the others give the neighbour's
/// module, a file of its hosts, and its text for `mpitwin_run_neighbour`.
inline constexpr const char* breakdown_option = "mpitwin/breakdown";
inline constexpr const char* player_option = "mpitwin/player";
inline constexpr const char* neighbour_hosts_option = "mpitwin/neighbour-hosts";
inline constexpr const char* neighbour_option = "mpitwin/neighbour";

}  // namespace mpitwin::trace::signals
