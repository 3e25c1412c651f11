#include "mpitwin/backends/launch/launch.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/backends/launch/growth.hpp"
#include "mpitwin/backends/launch/listener.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/base/memory_limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/kernels/catalogue.hpp"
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
  if (backend == Backend::sim && job.edited_platform)
    scenario.platform = job.edited_platform->path();
  if (backend != Backend::sim) name_spawn_hosts(scenario, job);
  return std::string(results::stream::inline_scenario) + percent_encode(scenario::pack(scenario));
}

/// Refuses bad keys now, and not once the job has left the queue.
void check_kernels(const scenario::Scenario& scenario, const Job& job, Backend backend) {
  std::vector<std::string> hosts = job.hosts;
  // Where the launcher chooses, a host for each rank is what suits most kernels.
  while (count_of(hosts) < job.ranks) hosts.push_back(std::to_string(hosts.size()));
  hosts.resize(at(job.ranks));
  kernels::Job foreseen{
      .platform = job.platform, .seed = job.seed, .is_simulated = backend == Backend::sim};
  foreseen.place(hosts);
  for (const scenario::KernelRequest& request : scenario.kernels)
    kernels::prepare(request, foreseen);
}

results::Result run_launch(const scenario::Scenario& scenario, Job& job, const Options& options,
                           int launch) {
  prepare_launch(job, scenario.seed, launch);
  job.program = {rank_program(options), scenario_argument(scenario, job, options.backend),
                 std::string(results::stream::destination)};
  const std::string counter =
      scenario.launches > 1 ? fmt::format("launch {} of {}: ", launch + 1, scenario.launches) : "";
  Listener listener([&](const std::string& phase) { options.on_progress(counter + phase); });
  const auto hear = [&listener](std::string_view line) { listener.hear(line); };

  // On real MPI rank 0's own watchdog comes first, and this is for a job that never starts.
  const bool is_simulated = options.backend == Backend::sim;
  const Outcome outcome = run_job(
      job, options, {hear, hear, is_simulated ? scenario.timeout : 1.5 * scenario.timeout + 5});
  results::Result result = listener.conclude(outcome.exit, job.ranks);
  result.provenance.backend = name_of(options.backend);
  result.provenance.command.clear();
  outcome.annotate(result);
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

Campaign::Campaign(scenario::Scenario scenario, Options options)
    : scenario_(std::move(scenario)), options_(std::move(options)) {
  rank_program(options_);  // a missing back end is the first thing to hear of
  job_ = plan_with_room_to_grow(scenario_, options_);
  check_kernels(scenario_, job_, options_.backend);
  // Our ranks have no globals, so they need no copy of the program each.
  job_.simulator_settings.emplace_back("smpi/privatization:no");
  // Nor do they need SimGrid's stacks of 8 MiB, which cost nothing but address space.
  if (address_space_limit()) job_.simulator_settings.emplace_back("contexts/stack-size:400");
  scenario_.ranks = job_.ranks;
  if (scenario_.platform.empty() && !options_.hostfile.empty()) {
    scenario_.platform = std::filesystem::absolute(options_.hostfile);
  }
}

bool Campaign::launch_next() {
  if (launched_ == scenario_.launches || !result_.is_complete()) return false;
  results::Result next = run_launch(scenario_, job_, options_, launched_++);
  if (launched_ == 1) {
    result_ = std::move(next);
    result_.scenario = scenario::to_toml(scenario_);
  } else {
    if (!next.is_complete())
      result_.failure = fmt::format("launch {}: {}", launched_, next.failure);
    results::add_launch(result_, std::move(next));
  }
  return true;
}

results::Result& Campaign::finish() {
  while (launch_next()) {
  }
  return result_;
}

results::Result run(const scenario::Scenario& scenario, const Options& options) {
  return std::move(Campaign(scenario, options).finish());
}

results::Result run_as_placed(scenario::Scenario scenario, const Options& options,
                              const std::vector<std::vector<std::string>>& placements) {
  scenario.launches = count_of(placements);
  scenario.hosts = placements.at(0);
  scenario.ranks = count_of(scenario.hosts);
  scenario.ranks_per_host = 1;
  Campaign campaign(scenario, options);
  campaign.job().draw_hosts = [next = placements.begin()](std::uint64_t) mutable {
    return *next++;
  };
  return std::move(campaign.finish());
}

}  // namespace mpitwin::launch
