#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/running.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::cli {
namespace {

struct RunArguments {
  std::string scenario;
  std::string out;
  LaunchArguments launch;
  ScenarioArguments changes;
};

ExitStatus run_scenario(const RunArguments& arguments) {
  launch::Options options = arguments.launch.options();
  scenario::Scenario scenario = scenario::load(launch::find_shipped(arguments.scenario),
                                               arguments.changes.overrides(options));
  require_output(arguments.out, {arguments.scenario, scenario.platform, options.hostfile});
  if (options.backend == launch::Backend::mpi && arguments.changes.platform.empty()) {
    // A scenario's platform describes some cluster; Slurm describes this one.
    const std::string own = save_slurm_topology(
        std::filesystem::path(arguments.out).replace_extension(".topology.conf"));
    if (!own.empty()) scenario.platform = own;
  }

  launch::Campaign campaign(scenario, options);
  announce_simulation(campaign);
  std::vector<results::Note> told;
  campaign.on_checked = [&](const launch::Check& check) {
    announce(check, {&campaign});
    told = check.heading.notes;
  };
  results::Result& result = campaign.finish();
  save_or_fail(result, arguments.out);
  for (const results::Note& note : result.notes) {
    if (note.kind != results::Note::Kind::remark && std::ranges::count(told, note) == 0)
      fmt::print(stderr, "{}", results::note_line(note));
  }
  const std::string basis = results::basis_summary(result);
  fmt::print(stderr, "{} series in {}{}\n", result.series.size(), arguments.out,
             basis.empty() ? "" : "; " + basis);
  return exit_done;
}

}  // namespace

void add_run(Command& root) {
  auto arguments = std::make_shared<RunArguments>();
  Command command =
      root.subcommand("run", "Run a scenario: simulated, on real MPI, or emulated",
                      "mpitwin run scenarios/ping_pong.toml --backend mpi --out result.json");
  command.required("SCENARIO", arguments->scenario, "A TOML scenario")
      .required("--out", arguments->out, "The result to write");
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  command.action(run_scenario, arguments);
}

}  // namespace mpitwin::cli
