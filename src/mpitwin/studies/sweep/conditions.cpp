#include "mpitwin/studies/sweep/conditions.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "mpitwin/backends/emu/emulator.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/this_process.hpp"

namespace mpitwin::sweep {
namespace {

/// Changes when `program` is built or installed anew.
std::string stamp_of(const std::string& program) {
  return fmt::format("{} {}\n", std::filesystem::file_size(program),
                     std::filesystem::last_write_time(program).time_since_epoch().count());
}

/// Every field is named, so that a new one does not compile until it has been thought of.
std::string options_text(const launch::Options& options) {
  const auto& [backend, hostfile, launcher, launcher_arguments, rank_program, on_progress,
               emulation, platform_edits] = options;
  return fmt::format("{} {} {} {} {} {}\n{}", launch::name_of(backend), launcher,
                     launcher_arguments, emulation, platform_edits, rank_program,
                     hostfile.empty() ? "" : read_file(hostfile));
}

std::string machines_text(const launch::Options& options) {
  const std::string this_machine = read_file("/proc/sys/kernel/hostname");
  if (options.backend == launch::Backend::emu)  // its cores decide how far the links are slowed
    return this_machine + std::to_string(emulation::usable_cores());
  if (launch::slurm::in_allocation()) {
    return environment_value("SLURM_JOB_NODELIST") + ' ' +
           environment_value("SLURM_JOB_CPUS_PER_NODE");
  }
  return options.hostfile.empty() ? this_machine : "";
}

}  // namespace

std::string digest_of(std::string_view text) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(text));
}

std::string conditions_of(const launch::Options& options,
                          const std::optional<std::vector<std::string>>& sbatch_arguments) {
  std::string text =
      options_text(options) + stamp_of(own_program()) + stamp_of(launch::rank_program(options));
  if (options.backend == launch::Backend::sim)
    return digest_of(text + stamp_of(launch::simulator_program()));

  text += fmt::format("{}\n", mpi_tuning_variables());
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "SLURM_MPI_TYPE"})
    text += environment_value(name) + '\n';
  if (sbatch_arguments) return digest_of(fmt::format("{}sbatch {}", text, *sbatch_arguments));
  return digest_of(text + stamp_of(launch::find_mpi_launcher(options).program) +
                   machines_text(options));
}

}  // namespace mpitwin::sweep
