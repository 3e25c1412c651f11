#include "mpitwin/launch/launch.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/text.hpp"
#include "mpitwin/emulation/assessment.hpp"
#include "mpitwin/launch/elastic.hpp"
#include "mpitwin/launch/job.hpp"
#include "mpitwin/launch/listener.hpp"
#include "mpitwin/launch/programs.hpp"
#include "mpitwin/results/stream.hpp"

namespace mpitwin::launch {
namespace {

/// What is left for the ranks to read once the launcher has done its part.
std::string scenario_argument(scenario::Scenario scenario, const Job& job, Backend backend) {
  scenario.seed = job.seed;
  scenario.ranks = job.ranks;
  scenario.launches = 1;
  scenario.hosts.clear();
  scenario.faults.clear();
  if (backend != Backend::sim) name_spawn_hosts(scenario, job);
  return std::string(results::stream::inline_scenario) + percent_encode(scenario::pack(scenario));
}

/// Some transports find out that emulated hosts share one memory, and use it.
std::string bypass_in(const results::Result& launch, const Outcome& outcome) {
  const Bytes implied = emulation::bytes_implied(launch);
  if (outcome.bytes_carried.value_or(implied) >= implied) return {};
  return fmt::format(
      "the MPI library bypassed the emulated links: they carried {} of at least {}; restrict it to "
      "TCP",
      format_bytes(*outcome.bytes_carried), format_bytes(implied));
}

results::Result run_launch(const scenario::Scenario& scenario, Job& job, const Options& options,
                           int launch) {
  job.seed = launch_seed(scenario.seed, launch);
  job.program = {rank_program(options), scenario_argument(scenario, job, options.backend),
                 std::string(results::stream::destination)};
  const std::string counter =
      scenario.launches > 1 ? fmt::format("launch {} of {}: ", launch + 1, scenario.launches) : "";
  Listener listener([&](const std::string& phase) { options.on_progress(counter + phase); });
  const auto hear = [&listener](std::string_view line) { listener.hear(line); };

  // Rank 0's own watchdog comes first; this one is for a job that never starts, or is stopped.
  Outcome outcome = run_job(job, options, {hear, hear, 1.5 * scenario.timeout + 5});
  results::Result result = listener.conclude(outcome.exit, job.ranks);
  if (result.is_complete()) result.failure = bypass_in(result, outcome);
  result.tables.insert(result.tables.end(), outcome.tables.begin(), outcome.tables.end());
  result.provenance.backend = name_of(options.backend);
  result.provenance.command.clear();
  result.provenance.settings.merge(outcome.settings);
  for (results::Note& note : outcome.notes) result.add_note(std::move(note));
  return result;
}

}  // namespace

Backend backend_named(const std::string& name) {
  for (const Backend backend : {Backend::sim, Backend::mpi, Backend::emu}) {
    if (name_of(backend) == lower_case(name)) return backend;
  }
  throw InputError(fmt::format("'{}' is not a back end; there are sim, mpi and emu", name));
}

std::string name_of(Backend backend) {
  return backend == Backend::sim ? "sim" : backend == Backend::mpi ? "mpi" : "emu";
}

results::Result run(const scenario::Scenario& scenario, const Options& options) {
  rank_program(options);  // a missing back end is the first thing to hear of
  scenario::Scenario as_run = scenario;
  Job job = plan_elastic_job(as_run, options);
  // Our ranks have no globals, so they need no copy of the program each.
  job.simulator_settings.emplace_back("smpi/privatization:no");
  as_run.ranks = job.ranks;
  if (as_run.platform.empty() && !options.hostfile.empty()) {
    as_run.platform = std::filesystem::absolute(options.hostfile);
  }

  results::Result result = run_launch(as_run, job, options, 0);
  result.scenario = scenario::to_toml(as_run);
  for (int launch = 1; launch < scenario.launches && result.is_complete(); ++launch) {
    results::Result next = run_launch(as_run, job, options, launch);
    if (!next.is_complete())
      result.failure = fmt::format("launch {}: {}", launch + 1, next.failure);
    results::add_launch(result, std::move(next));
  }
  return result;
}

}  // namespace mpitwin::launch
