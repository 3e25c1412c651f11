#pragma once

#include <cstdint>
#include <vector>

#include "mpitwin/trace/script.hpp"

namespace mpitwin::trace {

/// Makes sure that each message of a finished script has its receive, and that the ranks of each
/// communicator call the same collectives; otherwise throws InputError, with the rank and event.
/// Receives that name no sender are left the messages that no other takes. Returns their number.
std::uint64_t match_steps(ScriptWriter& script, const std::vector<std::vector<int>>& communicators);

}  // namespace mpitwin::trace
