#include "mpitwin/compare/replay.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/compare/matching.hpp"
#include "mpitwin/compare/replay_plan.hpp"
#include "mpitwin/model/twin.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::compare {
namespace {

results::Result simulate(scenario::Scenario scenario, const std::string& platform,
                         launch::Options simulator) {
  scenario.platform = std::filesystem::absolute(platform);
  simulator.backend = launch::Backend::sim;
  results::Result result = launch::run(scenario, simulator);
  if (!result.is_complete()) throw RunError("the replay failed: " + result.failure);
  return result;
}

/// A streaming bandwidth is the size over the gap between messages.
void add_bandwidths(results::Result& simulated, const std::vector<results::Key>& keys) {
  std::map<Bytes, double> gaps;
  for (const results::Series& series : simulated.series) {
    if (series.key.metric == "gap") gaps[series.key.bytes] = series.merged().median();
  }
  for (const results::Key& key : keys) {
    if (key.kernel != "bandwidth" || gaps[key.bytes] <= 0) continue;
    const double rate = static_cast<double>(key.bytes) / gaps[key.bytes];
    simulated.series.push_back({key, "B/s", {stats::Histogram({&rate, 1})}, true});
  }
}

std::vector<results::Key> keys_lacking(const results::Result& measured,
                                       const results::Result& simulated) {
  const Counterparts counterparts(measured, simulated);
  std::vector<results::Key> keys;
  for (const results::Series& series : measured.series) {
    if (counterparts.of(series.key) == nullptr) keys.push_back(series.key);
  }
  return keys;
}

/// `key` without its level. Three kernels time the same ping-pong, so they count as one.
results::Key as_ping_pong(results::Key key) {
  key.level.clear();
  if (key.kernel != "p2p_model" && key.kernel != "pair_latency") return key;
  return {.kernel = "ping_pong", .ranks = 2, .bytes = key.bytes, .metric = key.metric};
}

std::string path_of(const results::Key& key) {
  return key.level.empty() || key.level == "on_node" ? key.level : "off_node";
}

struct Replay {
  results::Result result;
  /// The measured series that could not be replayed.
  std::vector<Unmatched> excused;
};

struct PlatformFile {
  explicit PlatformFile(const std::string& file)
      : path(file), topology(topology::load(file)), twin(model::read_twin(topology, file)) {}

  std::string path;
  topology::Topology topology;
  std::optional<model::Twin> twin;
};

Replay replay(const results::Result& measured, const PlatformFile& platform,
              const launch::Options& simulator) {
  Replay replay;
  if (!measured.scenario.empty()) {
    replay.result =
        simulate(scenario_as_measured(measured, platform.topology), platform.path, simulator);
  }
  ReplayPlan plan = plan_from_keys(measured, keys_lacking(measured, replay.result),
                                   count_of(platform.topology.hosts()));
  replay.excused = std::move(plan.excused);
  for (const ReplayRun& run : plan.runs) {
    results::Result part = simulate(run.scenario, platform.path, simulator);
    add_bandwidths(part, run.keys);
    if (replay.result.series.empty()) replay.result.provenance = part.provenance;
    results::add_launch(replay.result, std::move(part));
  }
  return replay;
}

KeyTest fitted_on(const std::optional<model::Twin>& twin) {
  if (!twin) return {};
  std::map<results::Key, std::set<std::string>> levels;
  for (const results::Key& key : twin->fitted) levels[as_ping_pong(key)].insert(path_of(key));
  return [levels](const results::Key& key) {
    const auto found = levels.find(as_ping_pong(key));
    return found != levels.end() && (key.level.empty() || found->second.contains("") ||
                                     found->second.contains(path_of(key)));
  };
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

KeyTest fitted_series(const results::Result& simulated) {
  if (simulated.provenance.backend != "sim") return {};
  const auto platform = read_platform_of(simulated);
  return platform ? fitted_on(platform->twin) : KeyTest();
}

std::string platform_of(const results::Result& result) {
  const auto platform = read_platform_of(result);
  if (!platform) return {};
  // Real MPI runs on whatever machines there are, whichever platform the scenario names.
  const auto is_listed = [&platform](const std::string& host) {
    return platform->topology.find_host(host).has_value();
  };
  return std::ranges::any_of(result.provenance.hosts, is_listed) ? platform->path : "";
}

Comparison validate(const results::Result& measured, const std::string& platform, Options options,
                    const launch::Options& simulator) {
  const PlatformFile file(platform);
  if (!options.was_fitted) options.was_fitted = fitted_on(file.twin);
  const Replay replayed = replay(measured, file, simulator);
  return compare(measured, replayed.result, options, replayed.excused);
}

}  // namespace mpitwin::compare
