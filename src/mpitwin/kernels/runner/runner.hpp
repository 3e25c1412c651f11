#pragma once

#include <string>
#include <vector>

namespace mpitwin::runner {

/// Collective over MPI_COMM_WORLD: runs the scenario that `command` names, which is
/// PROGRAM SCENARIO RESULT [key=value...]. A refusal or failure ends the job with its exit status.
void run(const std::vector<std::string>& command);

}  // namespace mpitwin::runner
