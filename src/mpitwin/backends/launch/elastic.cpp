#include "mpitwin/backends/launch/elastic.hpp"

#include <algorithm>

#include "mpitwin/backends/emu/network.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/scenario/schedule.hpp"

namespace mpitwin::launch {
namespace {

struct ScheduledKernel {
  scenario::Settings* settings;
  scenario::Schedule schedule;
};

std::vector<ScheduledKernel> scheduled_kernels(scenario::Scenario& scenario) {
  std::vector<ScheduledKernel> kernels;
  for (scenario::KernelRequest& request : scenario.kernels) {
    if (request.name != "elastic") continue;
    scenario::Keys keys(request.settings);
    kernels.push_back({&request.settings, scenario::read_schedule(keys)});
  }
  return kernels;
}

/// A job with a place for every rank that any of `kernels` reaches, and for at least `ranks`.
Job plan_largest(scenario::Scenario scenario, const std::vector<ScheduledKernel>& kernels,
                 int ranks, const Options& options) {
  std::vector<std::string> named;
  for (const auto& [settings, schedule] : kernels) {
    ranks = std::max(ranks, schedule.largest());
    if (schedule.hosts.empty()) continue;
    if (!named.empty() && named != schedule.hosts) {
      scenario::Keys(*settings).refuse("hosts",
                                       "the elastic kernels of one launch share its hosts");
    }
    scenario.hosts = named = schedule.hosts;
    scenario.ranks_per_host = 1;
  }
  scenario.ranks = ranks;
  return plan_job(scenario, options);
}

/// Whether another library can spawn shows only once its ranks run, when it is too late to launch
/// a pool instead.
bool is_known_to_spawn(const Job& job, const Options& options) {
  if (options.backend == Backend::sim) return true;
  if (options.backend == Backend::emu &&
      !std::ranges::all_of(job.hosts, emulation::launchers_accept)) {
    return false;
  }
  return find_mpi_launcher(options).dialect == MpiLauncher::Dialect::open_mpi;
}

}  // namespace

Job plan_elastic_job(scenario::Scenario& scenario, const Options& options) {
  std::vector<ScheduledKernel> kernels = scheduled_kernels(scenario);
  if (kernels.empty()) return plan_job(scenario, options);

  // `ranks` is for the other kernels: a schedule says all that there is to say.
  int launched = kernels.size() < scenario.kernels.size() ? plan_job(scenario, options).ranks : 1;
  Job job = plan_largest(scenario, kernels, launched, options);
  const bool spawns = is_known_to_spawn(job, options);
  for (const auto& [settings, schedule] : kernels) {
    const bool needs_pool = schedule.source == "auto" ? !spawns : schedule.source == "pool";
    launched = std::max(launched, needs_pool ? schedule.largest() : schedule.sizes.front());
  }
  for (const auto& [settings, schedule] : kernels) {
    if (schedule.source != "auto") continue;
    settings->set("source", launched >= schedule.largest() ? "pool" : "spawn");
  }
  // On the simulator the ranks that stand in for spawned ones are launched too.
  if (options.backend != Backend::sim) job.ranks = launched;
  return job;
}

void name_spawn_hosts(scenario::Scenario& scenario, const Job& job) {
  for (const auto& [settings, schedule] : scheduled_kernels(scenario)) {
    if (schedule.source != "spawn" || job.hosts.empty()) continue;
    settings->set_list("hosts", {job.hosts.begin(), job.hosts.begin() + schedule.largest()});
  }
}

}  // namespace mpitwin::launch
