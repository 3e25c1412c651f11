#include "mpitwin/base/this_process.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "mpitwin/base/text.hpp"

namespace mpitwin {
namespace {

bool is_tuning_variable(std::string_view name) {
  const auto has = [name](std::string_view part) { return name.find(part) != name.npos; };
  // What a launcher sets to wire up one job says nothing about timing, and includes its keys.
  if (has("_orte_") || has("_ess") || has("_pmix") || has("KEY") || has("_initial_wdir"))
    return false;
  return std::ranges::any_of(
      std::array{"OMPI_MCA_", "MPIR_CVAR_", "MPICH_", "I_MPI_", "MV2_", "UCX_", "FI_", "PSM2_"},
      [name](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

std::string own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::vector<std::string> own_command_line() {
  std::ifstream line("/proc/self/cmdline");
  return nul_terminated_fields({std::istreambuf_iterator<char>(line), {}});
}

std::vector<std::string> own_command() {
  std::vector<std::string> command = own_command_line();
  command.at(0) = own_program();
  return command;
}

std::string environment_value(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool was_started_by_srun() {
  const auto is_set = [](const char* name) { return !environment_value(name).empty(); };
  return is_set("SLURM_STEP_NUM_TASKS") && !is_set("OMPI_COMM_WORLD_SIZE") &&
         !is_set("MPI_LOCALNRANKS");
}

std::map<std::string, std::string> mpi_tuning_variables() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::string_view name = assignment.substr(0, assignment.find('='));
    if (name != assignment && is_tuning_variable(name)) {
      variables.emplace(name, assignment.substr(name.size() + 1));
    }
  }
  return variables;
}

void pulse() { std::ofstream(environment_value(pulse_variable), std::ios::app) << '.'; }

}  // namespace mpitwin
