#include <fmt/core.h>

#include "mpitwin/analysis/trust/expected_error.hpp"
#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/scenario/ping_pongs.hpp"
#include "mpitwin/twin/basis.hpp"

namespace mpitwin::launch {
namespace {

/// The hosts of each `ping_pong` in the scenario that `launch` ran.
std::vector<twin::HostPair> ping_pong_pairs(const results::Result& launch, const Job& job) {
  const std::vector hosts(job.hosts.begin(), job.hosts.begin() + job.ranks);
  std::vector<twin::HostPair> pairs;
  for (const auto& [a, b] : scenario::ping_pong_hosts(launch, hosts, "the scenario"))
    pairs.emplace_back(job.platform->host_named(a), job.platform->host_named(b));
  return pairs;
}

void annotate_simulation(results::Result& launch, const Job& job) {
  for (const std::string& remark : job.platform->remarks)
    launch.add_note({.text = "platform: " + remark});
  if (launch.series.empty()) return;
  const std::optional<twin::Twin> twin = twin::read_twin(*job.platform, job.platform_file);
  if (!twin) return;
  twin::set_grounds(launch, *twin, *job.platform, job.hosts, ping_pong_pairs(launch, job));
  trust::set_expected_errors(launch, *twin, *job.platform, job.hosts);
}

}  // namespace

void require_room_for_stacks(int ranks) {
  if (ranks <= limits::simulated_ranks) return;
  throw InputError(fmt::format(
      "{} ranks are more than the simulator's limit of {}, where their stacks use up Linux's "
      "memory mappings; lower 'ranks'. Only collective and multicast, played from plans, go beyond",
      ranks, limits::simulated_ranks));
}

Outcome run_on_sim(const Job& job, const process::Watch& watch) {
  const auto annotate = [&job](results::Result& launch) { annotate_simulation(launch, job); };
  if (job.program.empty()) return {{}, annotate};
  require_room_for_stacks(job.ranks);
  const process::MemoryFile hosts(join(job.hosts, "\n") + '\n');

  std::vector<std::string> words{
      simulator_program(),
      "--platform",
      job.rewritten_platform ? job.rewritten_platform->path() : job.platform_file,
      "--hostfile",
      hosts.path(),
      "--launch",
      std::to_string(job.launch),
      "--seed",
      std::to_string(job.seed)};
  for (const std::string& setting : job.simulator_settings)
    words.insert(words.end(), {"--cfg", setting});
  if (!job.elapsed_marker.empty()) words.insert(words.end(), {"--elapsed", job.elapsed_marker});
  if (!job.count_marker.empty()) words.insert(words.end(), {"--count", job.count_marker});
  words.emplace_back("--");
  words.insert(words.end(), job.program.begin(), job.program.end());

  return {process::run({words}, watch), annotate};
}

}  // namespace mpitwin::launch
