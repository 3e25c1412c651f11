// What a rank pays the first time that it meets a group, and then a size. The argument is the
// number of members, one a host in racks of 16.
#include <benchmark/benchmark.h>

#include <numeric>

#include "mpitwin/plan/multicast/advisor.hpp"
#include "mpitwin/plan/multicast/plan.hpp"
#include "mpitwin/topology/generate.hpp"

namespace {

using namespace mpitwin;
using plan::MulticastAlgorithm;

plan::MulticastNetwork racks_of_16(int hosts) {
  const topology::Topology platform = topology::racks(hosts / 16, 16);
  std::vector<std::string> names;
  names.reserve(at(hosts));
  for (const topology::Host& host : platform.hosts()) names.push_back(host.name);
  std::vector<int> host_of_rank(at(hosts));
  std::iota(host_of_rank.begin(), host_of_rank.end(), 0);
  return {&platform, names, host_of_rank};
}

void new_group(benchmark::State& state) {
  const int members = static_cast<int>(state.range(0));
  const plan::MulticastNetwork network = racks_of_16(members);
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(plan::MulticastAdvisor({members, 0}, network));
  }
}

void new_size(benchmark::State& state, MulticastAlgorithm algorithm) {
  const int members = static_cast<int>(state.range(0));
  const plan::MulticastNetwork network = racks_of_16(members);
  const plan::MulticastAdvisor advisor({members, 0}, network);
  while (state.KeepRunning()) {
    const plan::MulticastPlan plan(advisor.group(), MiB, advisor.choose(MiB, {algorithm}), network);
    benchmark::DoNotOptimize(plan.schedule_of(members / 3));
  }
}

void member_counts(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(16)->Arg(1024)->Arg(16384)->Unit(benchmark::kMicrosecond);
}

BENCHMARK(new_group)->Apply(member_counts);
BENCHMARK_CAPTURE(new_size, auto, MulticastAlgorithm::automatic) -> Apply(member_counts);
BENCHMARK_CAPTURE(new_size, ring, MulticastAlgorithm::ring)->Apply(member_counts);
BENCHMARK_CAPTURE(new_size, circulant, MulticastAlgorithm::circulant)->Apply(member_counts);
BENCHMARK_CAPTURE(new_size, topology_aware, MulticastAlgorithm::topology_aware)
    ->Apply(member_counts);

}  // namespace
