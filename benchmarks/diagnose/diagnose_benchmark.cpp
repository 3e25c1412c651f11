#include <benchmark/benchmark.h>

#include <numeric>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/analysis/diagnose/follow_up/next_measurements.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"

namespace mpitwin::diagnose {
namespace {

constexpr int hosts_a_rack = 32;
constexpr int slow_hosts = 8;

/// The stored result of all pairs at two sizes, on racks whose uplinks slow the rounds fourfold.
std::string stored_matrix(int hosts, bool with_topology) {
  const topology::Topology cluster = topology::racks(hosts / hosts_a_rack, hosts_a_rack);
  Survey survey{.host_of_rank = std::vector<int>(at(hosts)), .sizes = {8, MiB}};
  std::iota(survey.host_of_rank.begin(), survey.host_of_rank.end(), 0);
  for (const topology::Host& host : cluster.hosts()) survey.hosts.push_back(host.name);
  if (with_topology) survey.fabric = fabric_of(cluster, survey.hosts);

  Random random(1);
  const auto timing = [&](Meeting pair, Bytes bytes, double contention) {
    const bool crosses = pair.first / hosts_a_rack != pair.second / hosts_a_rack;
    const bool is_slow =
        pair.first % (hosts / slow_hosts) == 3 || pair.second % (hosts / slow_hosts) == 3;
    const double sharing = std::max(crosses ? contention : 1.0, is_slow ? 2.0 : 1.0);
    const double time = (crosses ? 4e-6 : 2e-6) + static_cast<double>(bytes) * sharing / 12.5e9;
    const auto median = static_cast<float>(time * (0.97 + 0.06 * random.uniform()));
    return Timing{median, 1.1F * median};
  };
  const plan::PairRounds rounds(survey.host_of_rank);
  for (int i = 0; i < rounds.count(); ++i) {
    Round& round = survey.rounds.emplace_back(Round{rounds.meetings(i), {{}, {}}});
    for (const Meeting pair : round.ranks) {
      round.timings[0].push_back(timing(pair, 8, 4));
      round.timings[1].push_back(timing(pair, MiB, 4));
    }
  }
  measure_suspects(survey, 0, [&](Meeting pair) {
    return std::vector{timing(pair, 8, 1), timing(pair, MiB, 1)};
  });
  return results::to_json({.tables = to_tables(survey)});
}

/// What `mpitwin diagnose` does, from the file's text to the findings.
void read_and_diagnose(benchmark::State& state) {
  const std::string text = stored_matrix(static_cast<int>(state.range(0)), state.range(1) != 0);
  while (state.KeepRunning()) {
    if (count_of(diagnose(results::from_json(text, "matrix")).findings) != slow_hosts) {
      state.SkipWithError("the findings are not the planted faults");
    }
  }
  state.counters["file_MB"] = static_cast<double>(text.size()) / 1e6;
}
BENCHMARK(read_and_diagnose)
    ->ArgNames({"hosts", "topology"})
    ->ArgsProduct({{1024, 4096}, {1, 0}})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace mpitwin::diagnose
