#include "mpitwin/backends/launch/growth.hpp"

#include <algorithm>

#include "mpitwin/backends/emu/network.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/kernels/catalogue.hpp"

namespace mpitwin::launch {
namespace {

struct Grower {
  const kernels::Kernel* kernel;
  scenario::Settings* settings;
  kernels::Growth growth;

  void settle() const { kernel->settle_growth(growth, *settings); }
};

std::vector<Grower> growers_in(scenario::Scenario& scenario) {
  std::vector<Grower> growers;
  for (scenario::KernelRequest& request : scenario.kernels) {
    const kernels::Kernel& kernel = kernels::find_kernel(request.name, request.settings.where);
    scenario::Keys keys(request.settings);
    if (kernel.growth != nullptr)
      growers.push_back({&kernel, &request.settings, kernel.growth(keys)});
  }
  return growers;
}

/// A job with a place for every rank that any of `growers` reaches, and for at least `ranks`.
Job plan_largest(scenario::Scenario scenario, const std::vector<Grower>& growers, int ranks,
                 const Options& options) {
  std::vector<std::string> named;
  for (const auto& [kernel, settings, growth] : growers) {
    ranks = std::max(ranks, growth.most_ranks);
    if (growth.hosts.empty()) continue;
    if (!named.empty() && named != growth.hosts) {
      scenario::Keys(*settings).refuse("hosts", "the kernels of one launch share its hosts");
    }
    scenario.hosts = named = growth.hosts;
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
  return find_mpi_launcher(options).is_of_open_mpi_4();
}

}  // namespace

Job plan_with_room_to_grow(scenario::Scenario& scenario, const Options& options) {
  std::vector<Grower> growers = growers_in(scenario);
  if (growers.empty()) return plan_job(scenario, options);

  // `ranks` is for the other kernels: one that grows says all that there is to say.
  int launched = growers.size() < scenario.kernels.size() ? plan_job(scenario, options).ranks : 1;
  Job job = plan_largest(scenario, growers, launched, options);
  job.binds = false;  // a spawned rank would be bound to a core that is taken
  const bool can_spawn = is_known_to_spawn(job, options);
  for (const auto& [kernel, settings, growth] : growers)
    launched = std::max(launched,
                        growth.spawns.value_or(can_spawn) ? growth.first_ranks : growth.most_ranks);
  for (Grower& grower : growers) {
    if (grower.growth.spawns) continue;
    grower.growth.spawns = launched < grower.growth.most_ranks;
    grower.settle();
  }
  // On the simulator the ranks that stand in for spawned ones are launched too.
  if (options.backend != Backend::sim) job.ranks = launched;
  return job;
}

void name_spawn_hosts(scenario::Scenario& scenario, const Job& job) {
  for (Grower& grower : growers_in(scenario)) {
    if (grower.growth.spawns != true || job.hosts.empty()) continue;
    grower.growth.hosts.assign(job.hosts.begin(), job.hosts.begin() + grower.growth.most_ranks);
    grower.settle();
  }
}

}  // namespace mpitwin::launch
