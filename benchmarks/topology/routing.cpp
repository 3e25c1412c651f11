// Routing in large clusters, and choosing their representative pairs.
#include <benchmark/benchmark.h>

#include <numeric>

#include "mpitwin/plan/pairs/representatives.hpp"
#include "mpitwin/topology/generate.hpp"

namespace mpitwin {
namespace {

topology::Topology racks_of_fifty(const benchmark::State& state) {
  return topology::racks(static_cast<int>(state.range(0)) / 50, 50);
}

void route(benchmark::State& state) {
  const topology::Topology cluster = racks_of_fifty(state);
  for ([[maybe_unused]] auto run : state)
    benchmark::DoNotOptimize(cluster.route(0, count_of(cluster.hosts()) - 1));
}

void choose_pairs(benchmark::State& state) {
  const topology::Topology cluster = racks_of_fifty(state);
  std::vector<topology::HostId> hosts(cluster.hosts().size());
  std::iota(hosts.begin(), hosts.end(), 0);
  for ([[maybe_unused]] auto run : state)
    benchmark::DoNotOptimize(plan::choose_pairs(cluster, hosts, 3, 1));
}

BENCHMARK(choose_pairs)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);
BENCHMARK(route)->Arg(100'000);

}  // namespace
}  // namespace mpitwin
