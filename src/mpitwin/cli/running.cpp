#include "mpitwin/cli/running.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <mutex>
#include <set>

#include "mpitwin/backends/launch/platform_edits.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/safekeeping.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::cli {

void LaunchArguments::add_to(Command& command) {
  command.optional("--backend", backend, "sim, mpi or emu; by default " + backend)
      .optional("--hostfile", given.hostfile, "The machines for real MPI, in any topology format")
      .optional("--launcher", given.launcher, "Your own MPI launcher, such as \"srun --mpi=pmix\"")
      .optional("--launcher-arg", given.launcher_arguments,
                "One more word for the launcher: --launcher-arg=-v")
      .optional("--rank-program", given.rank_program,
                "An mpitwin-mpi built for another MPI library")
      .optional("--emu", given.emulation,
                "On emu: slowdown=FACTOR, shaping=off, queue=SIZE, window=SIZE");
}

launch::Options LaunchArguments::options() const {
  launch::Options chosen = given;
  chosen.backend = launch::backend_named(backend);
  chosen.on_progress = show_progress;
  if (chosen.backend == launch::Backend::sim &&
      !(given.launcher.empty() && given.launcher_arguments.empty()))
    fmt::print(stderr,
               "warning: a simulation uses no launcher; for a real run add --backend mpi\n");
  return chosen;
}

void ScenarioArguments::add_to(Command& command) {
  command.optional("--platform", platform, "The cluster, in any topology format")
      .optional("--ranks", ranks, "How many ranks")
      .optional("--seed", seed, "The seed of all random choices")
      .optional("--launches", launches, "How many times to start the job")
      .optional(
          "--set", settings,
          "key=value or KERNEL.key=value for the scenario, or an edit such as bandwidth=0.5x");
}

std::vector<std::string> ScenarioArguments::overrides() const {
  std::vector<std::string> all = settings;
  if (!platform.empty()) all.push_back("platform=" + launch::find_shipped(platform));
  if (ranks) all.push_back(fmt::format("ranks={}", *ranks));
  if (seed) all.push_back(fmt::format("seed={}", *seed));
  if (launches) all.push_back(fmt::format("launches={}", *launches));
  return all;
}

std::vector<std::string> ScenarioArguments::overrides(launch::Options& options) const {
  std::vector<std::string> all = overrides();
  options.platform_edits = launch::take_platform_edits(all);
  return all;
}

void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) return fmt::print(stderr, "\r\033[K{:.79}", text);
  using namespace std::chrono_literals;
  static std::mutex mutex;
  static auto interval = 10s;
  static auto latest = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex);
  if (text.empty() || std::chrono::steady_clock::now() < latest + interval) return;
  fmt::print(stderr, "progress: {}\n", text);
  latest = std::chrono::steady_clock::now();
  interval = std::min(interval + interval / 4, 120s);
}

void announce(const launch::Check& check, const std::vector<const launch::Campaign*>& campaigns,
              std::optional<double> most_seconds) {
  const results::Provenance& found = check.heading.provenance;
  const auto setting = [&found](const char* name) {
    return found.settings.contains(name) ? found.settings.at(name) : "?";
  };
  const std::size_t hosts = std::set(found.hosts.begin(), found.hosts.end()).size();
  show_progress("");
  fmt::print(stderr, "Checked {} ranks on {} host{}: {}; {} bound to a core; clock steps of {}\n",
             found.hosts.size(), hosts, hosts == 1 ? "" : "s",
             found.mpi_library.substr(0, found.mpi_library.find(',')), setting("check.bound_ranks"),
             setting("check.clock_step"));
  for (const results::Note& note : check.heading.notes)
    fmt::print(stderr, "{}", results::note_line(note));

  std::vector<std::string> kernels;
  int launches = 0;
  double seconds = 0;
  for (const launch::Campaign* campaign : campaigns) {
    for (const scenario::KernelRequest& kernel : campaign->scenario().kernels) {
      if (std::ranges::count(kernels, kernel.name) == 0) kernels.push_back(kernel.name);
    }
    launches += campaign->scenario().launches;
    seconds += campaign->expected_seconds(check).value_or(0);
  }
  std::string time = seconds > 0 ? ", which will take about " + rough_time(seconds) : "";
  if (most_seconds && seconds > *most_seconds)
    time = ", or as many as fit in " + rough_time(*most_seconds);
  fmt::print(stderr, "Measuring {} in {} launch{}{}\n", join(kernels, ", "), launches,
             launches == 1 ? "" : "es", time);
}

void announce_simulation(const launch::Campaign& campaign) {
  constexpr double worth_telling = 10;
  const kernels::Cost cost = campaign.expected_cost();
  if (cost.seconds < worth_telling) return;
  fmt::print(stderr, "Simulating {} ranks, which will take about {} of CPU time and {} MiB\n",
             campaign.scenario().ranks, rough_time(cost.seconds), cost.memory / MiB + 1);
}

void save_or_fail(results::Result& result, const std::string& path) {
  show_progress("");
  result.provenance.command = own_command_line();
  const std::string json = results::to_json(result) + '\n';
  if (result.is_complete()) return write_or_rescue(path, json);
  if (result.series.empty()) throw RunError(result.failure);
  const std::string partial = results::partial_path(path);
  try {
    write_or_rescue(partial, json);
  } catch (const RunError& error) {
    throw RunError(fmt::format("{}\n{}", result.failure, error.what()));
  }
  throw RunError(fmt::format("{}\nThe {} finished series are in {}, marked partial.",
                             result.failure, result.series.size(), partial));
}

std::string save_slurm_topology(const std::string& path) {
  const std::string text = launch::slurm::in_allocation() ? launch::slurm::topology_text() : "";
  if (text.empty()) return {};
  write_file(path, text);
  return std::filesystem::absolute(path);
}

}  // namespace mpitwin::cli
