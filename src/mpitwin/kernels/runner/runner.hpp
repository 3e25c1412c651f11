#pragma once

#include <string>
#include <vector>

namespace mpitwin::runner {

/// Before MPI_Init: makes the settings that the scenario needs of the library.
void prepare_library(const std::vector<std::string>& command);

/// Collective over MPI_COMM_WORLD: runs the scenario that `command` names, which is
/// PROGRAM SCENARIO RESULT [key=value...]. A refusal or failure ends the job with its exit status.
void run(const std::vector<std::string>& command);

}  // namespace mpitwin::runner
