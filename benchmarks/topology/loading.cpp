// Reading, writing and routing large clusters, and choosing their representative pairs.
#include <benchmark/benchmark.h>

#include <numeric>

#include "mpitwin/plan/representatives.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin {
namespace {

topology::Topology racks_of_fifty(const benchmark::State& state) {
  return topology::racks(static_cast<int>(state.range(0)) / 50, 50);
}

void load(benchmark::State& state, topology::Format format) {
  const std::string text = topology::to_text(racks_of_fifty(state), format);
  for ([[maybe_unused]] auto run : state) benchmark::DoNotOptimize(topology::parse(text, ""));
}

void write_xml(benchmark::State& state) {
  const topology::Topology cluster = racks_of_fifty(state);
  for ([[maybe_unused]] auto run : state)
    benchmark::DoNotOptimize(topology::to_simgrid_xml(cluster));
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

void at_two_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(load, slurm, topology::Format::slurm)->Apply(at_two_sizes);
BENCHMARK_CAPTURE(load, dot, topology::Format::dot)->Apply(at_two_sizes);
BENCHMARK_CAPTURE(load, xml, topology::Format::simgrid_xml)->Apply(at_two_sizes);
BENCHMARK(write_xml)->Apply(at_two_sizes);
BENCHMARK(choose_pairs)->Apply(at_two_sizes);
BENCHMARK(route)->Arg(100'000);

}  // namespace
}  // namespace mpitwin
