#include "mpitwin/backends/mpi/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>
#include <set>

#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::launch {
namespace {

using Dialect = MpiLauncher::Dialect;

constexpr double launcher_patience = 30;

/// `mpirun` and `mpiexec` are links to programs whose names or neighbours tell the library.
Dialect dialect_by_name(const std::filesystem::path& real) {
  const std::string name = real.filename();
  const auto lies_beside = [&](const char* other) {
    return (name.starts_with("mpirun") || name.starts_with("mpiexec")) &&
           exists(real.parent_path() / other);
  };
  if (name == "srun") return Dialect::srun;
  if (name == "orterun" || name.ends_with(".openmpi")) return Dialect::open_mpi;
  if (name.ends_with(".mpich")) return Dialect::mpich;
  if (lies_beside("hydra_bstrap_proxy")) return Dialect::intel;
  if (name.ends_with(".hydra")) return Dialect::mpich;
  return name == "mpirun" && lies_beside("ompi_info") ? Dialect::open_mpi : Dialect::other;
}

/// For sites' wrappers, and for PALS, whose program is called `mpiexec` and no more.
Dialect dialect_by_asking(const std::string& program) {
  const auto answer_to = [&program](const char* option) {
    const process::Captured ran = process::capture({{program, option}}, launcher_patience);
    return ran.output + ran.errors;
  };
  const std::string version = answer_to("--version");
  if (version.starts_with("slurm")) return Dialect::srun;
  for (const auto& [mark, dialect] : {std::pair{"(Open MPI)", Dialect::open_mpi},
                                      {"(OpenRTE)", Dialect::open_mpi},
                                      {"Intel(R) MPI", Dialect::intel},
                                      {"HYDRA", Dialect::mpich}}) {
    if (version.find(mark) != version.npos) return dialect;
  }
  const bool is_pals =
      std::filesystem::path(program).filename().string().starts_with("mpi") &&
      answer_to("--help").find("Parallel Application Launch Service") != std::string::npos;
  return is_pals ? Dialect::pals : Dialect::other;
}

Dialect dialect_of(const std::string& program) {
  const Dialect named = dialect_by_name(std::filesystem::canonical(program));
  if (named != Dialect::other) return named;
  static std::mutex mutex;
  static std::map<std::string, Dialect> answers;
  const std::lock_guard lock(mutex);
  if (!answers.contains(program)) answers[program] = dialect_by_asking(program);
  return answers[program];
}

std::string default_launcher() {
  const std::string found_at_build_time = MPITWIN_MPIEXEC;
  return process::find_on_path(found_at_build_time) ? found_at_build_time : "mpiexec";
}

/// The site's default plugin stands. Only where it has none, and the library is Open MPI, is there
/// just one that can work.
bool needs_pmix(const std::string& srun) {
  const auto site = slurm::setting("MpiDefault");
  if (site != "none" && site != "(null)") return false;
  const auto native = process::find_on_path(default_launcher());
  if (!native || dialect_of(*native) != Dialect::open_mpi) return false;
  const process::Captured offered = process::capture({{srun, "--mpi=list"}}, launcher_patience);
  return (offered.output + offered.errors).find("pmix") != std::string::npos;
}

void choose_process_interface(MpiLauncher& srun) {
  const auto chooses = [](const std::string& word) { return word.starts_with("--mpi"); };
  if (std::getenv("SLURM_MPI_TYPE") != nullptr || std::ranges::any_of(srun.arguments, chooses))
    return;
  static const bool adds_pmix = needs_pmix(srun.program);
  if (adds_pmix) srun.arguments.emplace_back("--mpi=pmix");
}

using Words = std::vector<std::string>;

Words placing_options(Dialect dialect, const Layout& layout) {
  if (layout.hosts.empty()) return {};
  switch (dialect) {
    case Dialect::open_mpi:
      return {"--hostfile", layout.hostfile, "--map-by", "seq"};
    case Dialect::mpich:
      return {"-f", layout.hostfile};
    case Dialect::intel:  // its -f takes a repeated host once, and fills its cores
      return {"-machinefile", layout.hostfile};
    case Dialect::pals: {
      const auto second_host = std::ranges::find_if(
          layout.hosts, [&layout](const std::string& host) { return host != layout.hosts[0]; });
      return {"--hostfile", layout.hostfile, "--ppn",
              std::to_string(second_host - layout.hosts.begin())};
    }
    case Dialect::srun:
      return {"--distribution=arbitrary"};
    default:
      return {};
  }
}

Words binding_options(Dialect dialect) {
  switch (dialect) {
    case Dialect::open_mpi:
      return {"--bind-to", "core:overload-allowed"};
    case Dialect::mpich:
      return {"-bind-to", "core"};
    case Dialect::intel:
      return {"-genv", "I_MPI_PIN_DOMAIN", "core"};
    case Dialect::pals:
      return {"--cpu-bind", "core"};
    case Dialect::srun:
      return {"--cpu-bind=cores"};
    default:
      return {};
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

bool MpiLauncher::is_of_open_mpi_4() const {
  return std::filesystem::weakly_canonical(program).filename() == "orterun";
}

bool MpiLauncher::has_own_binding() const {
  const auto binds = [](const std::string& word) {
    return word.find("bind") != word.npos || word.find("I_MPI_PIN") != word.npos;
  };
  return std::ranges::any_of(arguments, binds) ||
         std::ranges::any_of(
             std::array{"OMPI_MCA_hwloc_base_binding_policy",
                        "PRTE_MCA_hwloc_default_binding_policy", "HYDRA_BINDING", "I_MPI_PIN",
                        "I_MPI_PIN_DOMAIN", "I_MPI_PIN_PROCESSOR_LIST", "PALS_CPU_BIND"},
             [](const char* name) { return std::getenv(name) != nullptr; });
}

std::string hostfile_text(const MpiLauncher& launcher, const std::vector<std::string>& hosts) {
  const bool logs_in = launcher.dialect != Dialect::srun && launcher.dialect != Dialect::pals;
  std::set<std::string> seen;
  std::string text;
  for (const std::string& host : hosts) {
    if (launcher.dialect == Dialect::pals && !seen.insert(host).second) continue;
    text += (logs_in ? host : host.substr(host.find('@') + 1)) + '\n';
  }
  return text;
}

process::Command mpi_command(const MpiLauncher& launcher, const Layout& layout,
                             const std::vector<std::string>& program) {
  process::Command command{{launcher.program}};
  const auto add = [&command](const Words& words) {
    command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  };
  add(launcher.arguments);
  add(placing_options(launcher.dialect, layout));
  if (layout.binds) add(binding_options(launcher.dialect));
  add({"-n", std::to_string(layout.ranks)});
  switch (launcher.dialect) {
    case Dialect::open_mpi:
      add({"--oversubscribe"});  // the result warns of it
      if (geteuid() == 0) {
        command.environment = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                               {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};
      }
      // With epoll, PMIx 4.2 can miss a spawned process's first message and wait for ever.
      // Open MPI 5 does not start without epoll.
      if (launcher.is_of_open_mpi_4()) command.environment["EVENT_NOEPOLL"] = "1";
      break;
    case Dialect::intel:  // or a scheduler's own layout overrides ours
      if (!layout.hosts.empty()) command.environment["I_MPI_JOB_RESPECT_PROCESS_PLACEMENT"] = "0";
      break;
    case Dialect::pals:  // a copy of the program would not find the files beside it
      add({"--no-transfer"});
      break;
    case Dialect::srun:
      add({"--kill-on-bad-exit=1"});
      if (!layout.hosts.empty()) command.environment["SLURM_HOSTFILE"] = layout.hostfile;
      break;
    default:
      break;
  }
  add(program);
  return command;
}

}  // namespace mpitwin::launch
