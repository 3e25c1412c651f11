#include "mpitwin/base/stats/histogram.hpp"

#include <benchmark/benchmark.h>

#include <cmath>

#include "mpitwin/base/random.hpp"

namespace {

using mpitwin::stats::Histogram;

/// Spread over two decades, which is 400 bins.
std::vector<double> latencies(std::int64_t count) {
  mpitwin::Random random(1);
  std::vector<double> values(static_cast<std::size_t>(count));
  for (double& value : values) value = 1e-6 * std::pow(100, random.uniform());
  return values;
}

void add_samples(benchmark::State& state) {
  const std::vector<double> values = latencies(state.range());
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(Histogram(values));
  state.SetItemsProcessed(state.iterations() * state.range());
}
BENCHMARK(add_samples)->Arg(100'000)->Arg(1'000'000);

void merge(benchmark::State& state) {
  const Histogram other(latencies(100'000));
  Histogram all;
  for ([[maybe_unused]] auto _ : state) all.merge(other);
}
BENCHMARK(merge);

}  // namespace
