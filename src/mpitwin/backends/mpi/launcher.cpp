#include "mpitwin/backends/mpi/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::launch {
namespace {

using Dialect = MpiLauncher::Dialect;

/// `mpirun` and `mpiexec` are links to programs whose names tell the library.
Dialect dialect_of(const std::string& program) {
  const std::filesystem::path real = std::filesystem::canonical(program);
  const std::string name = real.filename();
  if (name == "srun") return Dialect::srun;
  if (name.ends_with(".hydra") || name.ends_with(".mpich")) return Dialect::mpich;
  const bool is_open_mpi_5 = name == "mpirun" && exists(real.parent_path() / "ompi_info");
  return name == "orterun" || is_open_mpi_5 ? Dialect::open_mpi : Dialect::other;
}

std::string default_launcher() {
  const std::string found_at_build_time = MPITWIN_MPIEXEC;
  return process::find_on_path(found_at_build_time) ? found_at_build_time : "mpiexec";
}

/// srun starts ranks that never meet unless it is told how the library wires them up.
void choose_process_interface(MpiLauncher& srun) {
  const auto chooses = [](const std::string& word) { return word.starts_with("--mpi"); };
  if (std::getenv("SLURM_MPI_TYPE") != nullptr || std::ranges::any_of(srun.arguments, chooses))
    return;
  const auto native = process::find_on_path(default_launcher());
  const std::string wanted = native && dialect_of(*native) == Dialect::open_mpi ? "pmix" : "pmi2";
  const process::Captured offered = process::capture({{srun.program, "--mpi=list"}}, 30);
  if ((offered.output + offered.errors).find(wanted) != std::string::npos) {
    srun.arguments.push_back("--mpi=" + wanted);
  }
}

}  // namespace

MpiLauncher find_mpi_launcher(const Options& options) {
  std::vector<std::string> words{options.launcher};
  if (trim(options.launcher).empty()) {
    words = {options.backend == Backend::mpi && slurm::in_allocation() ? "srun"
                                                                       : default_launcher()};
  } else if (!process::find_on_path(options.launcher)) {
    const auto typed = words_of(options.launcher);
    words = {typed.begin(), typed.end()};
  }
  const auto program = process::find_on_path(words.front());
  if (!program) {
    throw InputError(
        fmt::format("the MPI launcher '{}' is not here; install it (Debian: "
                    "openmpi-bin), or name another with --launcher",
                    words.front()));
  }
  MpiLauncher launcher{dialect_of(*program), *program, {words.begin() + 1, words.end()}};
  launcher.arguments.insert(launcher.arguments.end(), options.launcher_arguments.begin(),
                            options.launcher_arguments.end());
  if (launcher.dialect == Dialect::srun) choose_process_interface(launcher);
  return launcher;
}

process::Command mpi_command(const MpiLauncher& launcher, int ranks, const std::string& hostfile,
                             const std::vector<std::string>& program) {
  process::Command command{{launcher.program}};
  const auto add = [&command](const std::vector<std::string>& words) {
    command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  };
  add(launcher.arguments);
  add({"-n", std::to_string(ranks)});
  switch (launcher.dialect) {
    case Dialect::open_mpi:
      add({"--oversubscribe"});  // the result warns of it
      if (!hostfile.empty()) add({"--hostfile", hostfile, "--map-by", "seq"});
      if (geteuid() == 0) {
        command.environment = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                               {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};
      }
      // With epoll, PMIx 4.2 can miss a spawned process's first message and wait for ever.
      // Open MPI 5, which has no orterun, does not start without epoll.
      if (std::filesystem::weakly_canonical(launcher.program).filename() == "orterun") {
        command.environment["EVENT_NOEPOLL"] = "1";
      }
      break;
    case Dialect::mpich:
      if (!hostfile.empty()) add({"-f", hostfile});
      break;
    case Dialect::srun:
      add({"--kill-on-bad-exit=1"});
      if (hostfile.empty()) break;
      add({"--distribution=arbitrary"});
      command.environment["SLURM_HOSTFILE"] = hostfile;
      break;
    case Dialect::other:
      break;
  }
  add(program);
  return command;
}

}  // namespace mpitwin::launch
