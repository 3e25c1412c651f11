#pragma once

#include <map>
#include <string>
#include <vector>

/// How this process was started.
namespace mpitwin {

/// The full path of its program.
std::string own_program();
/// Its command line, as typed.
std::vector<std::string> own_command_line();
/// The same with `own_program` first, which starts it again from any directory.
std::vector<std::string> own_command();

/// Empty if the variable is not set.
std::string environment_value(const char* name);
/// Whether `srun` started it, and not a daemon of `mpirun`, which `srun` may have started in turn.
bool was_started_by_srun();
/// The environment variables that tune an MPI library or its transports.
std::map<std::string, std::string> mpi_tuning_variables();

/// Names a file whose growth tells the parent that a silent child is not stuck.
constexpr const char* pulse_variable = "MPITWIN_PULSE";

/// Adds a byte to that file, if there is one.
void pulse();

}  // namespace mpitwin
