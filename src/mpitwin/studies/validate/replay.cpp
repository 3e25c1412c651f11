#include "mpitwin/studies/validate/replay.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/kernels/catalogue.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/placements.hpp"
#include "mpitwin/studies/validate/replay_plan.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::validate {
namespace {

using Placements = std::vector<std::vector<std::string>>;

results::Result simulate(scenario::Scenario scenario, const std::string& platform,
                         launch::Options simulator, const Placements& placements = {}) {
  scenario.platform = std::filesystem::absolute(platform);
  simulator.backend = launch::Backend::sim;
  results::Result result = placements.empty()
                               ? launch::run(scenario, simulator)
                               : launch::run_as_placed(scenario, simulator, placements);
  if (!result.is_complete()) throw RunError("the replay failed: " + result.failure);
  return result;
}

/// A streaming bandwidth is the size over the gap between messages.
void add_bandwidths(results::Result& simulated, const std::vector<results::Key>& keys) {
  std::map<Bytes, results::Series> gaps;
  for (const results::Series& series : simulated.series) {
    if (series.key.metric == metric::gap) gaps[series.key.bytes] = series;
  }
  for (const results::Key& key : keys) {
    if (!results::is_stream(key) || !gaps.contains(key.bytes)) continue;
    const double gap = gaps[key.bytes].merged().median();
    if (gap <= 0) continue;
    const double rate = static_cast<double>(key.bytes) / gap;
    simulated.series.push_back({.key = key,
                                .unit = "B/s",
                                .launches = {stats::Histogram({&rate, 1})},
                                .averages_only = true,
                                .grounds = gaps[key.bytes].grounds});
  }
}

/// A benchmark's loop yields two statistics, and the other may be wanted from another loop.
void drop_unwanted_collectives(results::Result& simulated, const std::vector<results::Key>& keys) {
  std::set<results::Key> wanted;
  for (results::Key key : keys) {
    key.level.clear();
    wanted.insert(std::move(key));
  }
  std::erase_if(simulated.series, [&wanted](const results::Series& series) {
    return results::is_collective(series.key) && !wanted.contains(series.key);
  });
}

std::vector<results::Key> keys_lacking(const results::Result& measured,
                                       const results::Result& simulated) {
  const compare::Counterparts counterparts(measured, simulated);
  std::vector<results::Key> keys;
  for (const results::Series& series : measured.series) {
    if (counterparts.of(series.key) == nullptr) keys.push_back(series.key);
  }
  return keys;
}

struct Replay {
  results::Result result;
  /// The measured series that could not be replayed.
  std::vector<compare::Unmatched> excused;
};

struct PlatformFile {
  explicit PlatformFile(const std::string& file) : path(file), topology(topology::load(file)) {}

  std::string path;
  topology::Topology topology;
};

/// The hosts that each launch drew, if the replay can have the same.
Placements drawn_placements(const results::Result& measured, const scenario::Scenario& scenario,
                            const topology::Topology& platform) {
  return !kernels::grows(scenario) && platform.has_hosts(results::hosts_used(measured))
             ? results::placements_of(measured)
             : Placements();
}

/// A twin's launches fill the measured spread by design, so their spread casts no doubt on their
/// median, unless each had hosts of its own.
void pool_launches(results::Result& simulated) {
  if (!results::placements_of(simulated).empty()) return;
  for (results::Series& series : simulated.series) {
    if (series.grounds && !series.averages_only) series.launches = {series.merged()};
  }
}

Replay replay(const results::Result& measured, const PlatformFile& platform,
              const launch::Options& simulator) {
  Replay replay;
  if (!measured.scenario.empty()) {
    const scenario::Scenario scenario = scenario_as_measured(measured, platform.topology);
    replay.result = simulate(scenario, platform.path, simulator,
                             drawn_placements(measured, scenario, platform.topology));
    pool_launches(replay.result);
  }
  ReplayPlan plan = plan_from_keys(measured, keys_lacking(measured, replay.result),
                                   count_of(platform.topology.hosts()));
  replay.excused = std::move(plan.excused);
  for (ReplayRun& run : plan.runs) {
    if (results::is_collective(run.keys.front())) {
      use_measured_hosts(run.scenario, measured, platform.topology);
    }
    results::Result part = simulate(run.scenario, platform.path, simulator);
    add_bandwidths(part, run.keys);
    drop_unwanted_collectives(part, run.keys);
    for (results::Series& series : part.series) {
      if (run.keys.front().level == level_name::other_switch)
        series.key.level = level_name::other_switch;
    }
    if (replay.result.series.empty()) replay.result.provenance = part.provenance;
    results::add_launch(replay.result, std::move(part));
  }
  return replay;
}

std::optional<PlatformFile> read_platform_of(const results::Result& result) {
  try {
    const std::string path = scenario::parse(result.scenario, "").platform;
    return std::filesystem::is_regular_file(path) ? std::optional(PlatformFile(path))
                                                  : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // results outlive their platforms
  }
}

}  // namespace

std::string platform_of(const results::Result& result) {
  const auto platform = read_platform_of(result);
  if (!platform) return {};
  // Real MPI runs on whatever machines there are, whichever platform the scenario names.
  const auto is_listed = [&platform](const std::string& host) {
    return platform->topology.find_host(host).has_value();
  };
  return std::ranges::any_of(result.provenance.hosts, is_listed) ? platform->path : "";
}

compare::Comparison on_platform(const results::Result& measured, const std::string& platform,
                                const compare::Options& options, const launch::Options& simulator) {
  const Replay replayed = replay(measured, PlatformFile(platform), simulator);
  return compare::compare(measured, replayed.result, options, replayed.excused);
}

}  // namespace mpitwin::validate
