// How often a planted tree is recovered exactly, and how long inference takes.
#include <benchmark/benchmark.h>

#include "mpitwin/topology/generate.hpp"
#include "support/planted_tree.hpp"

namespace mpitwin {
namespace {

using NoiseShape = double (*)(Random&, double);

/// 5% noise on each pair's time, or on each link's.
void recover(benchmark::State& state, test::TreeRecipe recipe, NoiseShape shape, bool on_links) {
  constexpr int trees = 1000;
  int recovered = 0;
  int but_for_root = 0;
  for ([[maybe_unused]] auto run : state) {
    for (std::uint64_t seed = 1001; seed <= 1000 + trees; ++seed) {
      Random random(seed);
      topology::Topology tree = test::planted_tree(random, recipe);
      for (int link = 0; on_links && link < count_of(tree.links()); ++link)
        tree.link(link).latency *= 1 + shape(random, 0.05);
      const topology::Topology found = infer::infer_hierarchy(test::times_on(tree, [&] {
                                         return on_links ? 0 : shape(random, 0.05);
                                       })).tree;
      recovered += test::groups_of(found) == test::groups_of(tree) ? 1 : 0;
      but_for_root += test::groups_of(found, false) == test::groups_of(tree, false) ? 1 : 0;
    }
  }
  state.counters["percent"] = 100.0 * recovered / trees;
  state.counters["but_for_root"] = 100.0 * but_for_root / trees;
}

void infer(benchmark::State& state) {
  Random random(1);
  const infer::PairTimes times =
      test::times_on(topology::racks(static_cast<int>(state.range(0)) / 32, 32),
                     [&] { return test::normal_noise(random, 0.05); });
  for ([[maybe_unused]] auto run : state) benchmark::DoNotOptimize(infer::infer_hierarchy(times));
}

constexpr test::TreeRecipe like_cables{.equal_distances = false};

BENCHMARK_CAPTURE(recover, even, {}, test::even_noise, false)->Iterations(1);
BENCHMARK_CAPTURE(recover, normal, {}, test::normal_noise, false)->Iterations(1);
BENCHMARK_CAPTURE(recover, even_on_links, {}, test::even_noise, true)->Iterations(1);
BENCHMARK_CAPTURE(recover, like_cables_even, like_cables, test::even_noise, false)->Iterations(1);
BENCHMARK_CAPTURE(recover, like_cables_normal, like_cables, test::normal_noise, false)
    ->Iterations(1);
BENCHMARK(infer)->Arg(1024)->Arg(4096)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace mpitwin
