#include "mpitwin/studies/validate/replay_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/kernels/catalogue.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/importers.hpp"

namespace mpitwin::validate {
namespace {

/// Keeps a scenario below `limits::scenario_bytes`.
constexpr std::size_t most_sizes_in_a_run = 500;

// A replay takes 1,000 samples of each series unless that would exceed one of these, which keep it
// to seconds.
constexpr double messages_for_a_ping_pong = 2e5;
constexpr double messages_for_a_pattern = 4e4;
constexpr double bytes_for_a_series = 512 * MiB;

struct RunShape {
  int ranks = 0;
  int ranks_per_host = 1;
  /// As in results::Series.
  std::string loop;
  /// Each host lies under a leaf switch of its own.
  bool is_apart = false;

  auto operator<=>(const RunShape&) const = default;
};

/// What one `[[kernel]]` table measures.
using Subject = std::pair<std::string, kernels::Imitation>;
using Traffic = kernels::Imitation::Traffic;

std::optional<Subject> subject_of(const results::Key& key) {
  for (const kernels::Kernel& kernel : kernels::catalogue()) {
    if (kernel.imitate == nullptr) continue;
    if (const auto imitation = kernel.imitate(key)) return Subject{kernel.name, *imitation};
  }
  return std::nullopt;
}

RunShape shape_of(const results::Result& measured, const results::Key& key, const std::string& loop,
                  int platform_hosts) {
  const bool is_apart = key.level == level_name::other_switch;
  if (!results::is_collective(key))
    return {2, key.level == "on_node" || platform_hosts < 2 ? 2 : 1, "", is_apart};
  return {key.ranks, importers::ranks_per_host(measured, key.ranks).value_or(1), loop, is_apart};
}

std::string obstacle_to(const results::Key& key, const RunShape& shape, int platform_hosts) {
  const auto& [ranks, sharing, loop, is_apart] = shape;
  if (!subject_of(key)) return "no kernel measures the same";
  if (key.metric == metric::mean_rank_time && loop.empty())
    return "nothing says which loop timed it";
  if (key.bytes > limits::message_bytes) {
    return "messages above " + format_bytes(limits::message_bytes) + " are not simulated";
  }
  const int hosts = (ranks + sharing - 1) / sharing;
  if (hosts <= platform_hosts) return {};
  return fmt::format(
      "it needs {} hosts at {} a host and the platform has {} (see --ranks-per-host)", hosts,
      sharing == 1 ? "one rank" : fmt::format("{} ranks", sharing), platform_hosts);
}

int repetitions_for(Traffic traffic, int ranks, Bytes bytes, std::size_t sizes) {
  if (traffic == Traffic::trains && sizes > 50) return 30;
  const bool is_of_a_pair = traffic <= Traffic::trains;
  const double messages =
      ranks * (traffic == Traffic::all_pairs ? ranks : std::log2(std::max(ranks, 2)));
  const double affordable =
      std::min((is_of_a_pair ? messages_for_a_ping_pong : messages_for_a_pattern) /
                   (messages * static_cast<double>(sizes)),
               bytes_for_a_series / (messages * static_cast<double>(bytes + 1)));
  for (const int step : {1000, 300, 100}) {
    if (affordable >= step) return step;
  }
  if (messages > 1024) return 3;
  return is_of_a_pair || bytes < MiB ? 30 : 12;
}

void request_kernels(scenario::Scenario& scenario, const Subject& subject,
                     const std::set<Bytes>& sizes, const std::string& loop) {
  std::map<int, std::vector<scenario::Scalar>> by_repetitions;
  for (const Bytes bytes : sizes) {
    by_repetitions[repetitions_for(subject.second.traffic, scenario.ranks, bytes, sizes.size())]
        .emplace_back(static_cast<std::int64_t>(bytes));
  }
  for (auto& [repetitions, batch] : by_repetitions) {
    scenario::KernelRequest request{subject.first};
    request.settings.set_list("sizes", std::move(batch));
    request.settings.set("repetitions", std::int64_t{repetitions});
    request.settings.set_list(subject.second.key, {subject.second.value});
    if (!subject.second.algorithm.empty())
      request.settings.set_list("algorithm", {subject.second.algorithm});
    if (!loop.empty()) request.settings.set("loop", loop);
    scenario.kernels.push_back(std::move(request));
  }
}

ReplayRun run_for(const RunShape& shape, std::vector<results::Key> keys) {
  ReplayRun run{{.ranks = shape.ranks, .ranks_per_host = shape.ranks_per_host}, std::move(keys)};
  if (shape.is_apart) run.scenario.placement = "interleaved";
  std::map<Subject, std::set<Bytes>> sizes;
  for (const results::Key& key : run.keys) {
    if (const auto subject = subject_of(key)) sizes[*subject].insert(key.bytes);
  }
  for (const auto& [subject, wanted] : sizes)
    request_kernels(run.scenario, subject, wanted, shape.loop);
  return run;
}

}  // namespace

scenario::Scenario scenario_as_measured(const results::Result& measured,
                                        const topology::Topology& platform) {
  scenario::Scenario scenario = scenario::parse(measured.scenario, "the result's scenario");
  const std::vector<std::string>& hosts = measured.provenance.hosts;

  if (!platform.has_hosts(scenario.hosts)) scenario.hosts.clear();
  if (hosts.empty()) return scenario;

  std::map<std::string, int> ranks_on;
  for (const std::string& name : hosts) {
    scenario.ranks_per_host = std::max(scenario.ranks_per_host, ++ranks_on[name]);
  }
  if (kernels::grows(scenario)) return scenario;  // the launched hosts are not all that it used
  scenario.ranks = count_of(hosts);
  if (platform.has_hosts(hosts)) {
    scenario.hosts = hosts;
    scenario.ranks_per_host = 1;
  }
  return scenario;
}

void use_measured_hosts(scenario::Scenario& scenario, const results::Result& measured,
                        const topology::Topology& platform) {
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  for (const std::string& name : measured.provenance.hosts) {
    if (!platform.find_host(name)) return;
    if (seen.insert(name).second) hosts.push_back(name);
  }
  if (count_of(hosts) * scenario.ranks_per_host >= scenario.ranks) scenario.hosts = hosts;
}

ReplayPlan plan_from_keys(const results::Result& measured, const std::vector<results::Key>& wanted,
                          int platform_hosts) {
  std::map<results::Key, std::string> loops;
  for (const results::Series& series : measured.series) loops[series.key] = series.loop;
  ReplayPlan plan;
  std::map<RunShape, std::vector<std::vector<results::Key>>> batches;
  for (const results::Key& key : wanted) {
    const RunShape shape = shape_of(measured, key, loops[key], platform_hosts);
    if (std::string obstacle = obstacle_to(key, shape, platform_hosts); !obstacle.empty()) {
      plan.excused.push_back({key, std::move(obstacle)});
      continue;
    }
    auto& runs = batches[shape];
    if (runs.empty() || runs.back().size() == most_sizes_in_a_run) runs.emplace_back();
    runs.back().push_back(key);
  }
  for (auto& [shape, runs] : batches) {
    for (auto& keys : runs) plan.runs.push_back(run_for(shape, std::move(keys)));
  }
  return plan;
}

}  // namespace mpitwin::validate
