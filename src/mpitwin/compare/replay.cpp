#include "mpitwin/compare/replay.hpp"

#include <filesystem>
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

}  // namespace

Replay replay(const results::Result& measured, const std::string& platform,
              const launch::Options& simulator) {
  const topology::Topology topology = topology::load(platform);
  Replay replay;
  if (!measured.scenario.empty()) {
    replay.result = simulate(scenario_as_measured(measured, topology), platform, simulator);
  }
  ReplayPlan plan =
      plan_from_keys(measured, keys_lacking(measured, replay.result), count_of(topology.hosts()));
  replay.excused = std::move(plan.excused);
  for (const ReplayRun& run : plan.runs) {
    results::Result part = simulate(run.scenario, platform, simulator);
    add_bandwidths(part, run.keys);
    if (replay.result.series.empty()) replay.result.provenance = part.provenance;
    results::add_launch(replay.result, std::move(part));
  }
  return replay;
}

KeyTest fitted_series(const std::string& platform) {
  const auto twin = model::read_twin(topology::load(platform), platform);
  if (!twin) return {};
  std::map<results::Key, std::set<std::string>> levels;
  for (const results::Key& key : twin->fitted) levels[as_ping_pong(key)].insert(path_of(key));
  return [levels](const results::Key& key) {
    const auto found = levels.find(as_ping_pong(key));
    return found != levels.end() && (key.level.empty() || found->second.contains("") ||
                                     found->second.contains(path_of(key)));
  };
}

KeyTest fitted_series(const results::Result& simulated) {
  const std::string platform = simulated.provenance.backend == "sim" ? platform_of(simulated) : "";
  return platform.empty() ? KeyTest() : fitted_series(platform);
}

std::string platform_of(const results::Result& result) {
  try {
    std::string path = scenario::parse(result.scenario, "").platform;
    if (!std::filesystem::is_regular_file(path)) return {};
    model::read_twin(topology::load(path), path);
    return path;
  } catch (const std::runtime_error&) {
    return {};  // results outlive their platforms
  }
}

Comparison validate(const results::Result& measured, const std::string& platform, Options options,
                    const launch::Options& simulator) {
  if (!options.was_fitted) options.was_fitted = fitted_series(platform);
  const Replay replayed = replay(measured, platform, simulator);
  return compare(measured, replayed.result, options, replayed.excused);
}

}  // namespace mpitwin::compare
