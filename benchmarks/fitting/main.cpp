#include <benchmark/benchmark.h>

#include <cmath>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/twin/terms/traffic.hpp"

namespace mpitwin {
namespace {

/// A ping-pong with a protocol switch and 10% noise, at about `sizes` sizes up to 16 MiB.
std::vector<calibrate::Input> noisy_ping_pong(std::int64_t sizes) {
  Random random(1);
  results::Result result;
  for (std::int64_t i = 0; i < sizes; ++i) {
    const double bytes = static_cast<double>(i) +
                         std::pow(16.0 * MiB, static_cast<double>(i) / static_cast<double>(sizes));
    stats::Histogram samples;
    for (int sample = 0; sample < 50; ++sample) {
      samples.add(((bytes < 16384 ? 2e-6 : 6e-6) + bytes / 1e10) * (1 + 0.1 * random.uniform()));
    }
    result.series.push_back(
        {{"ping_pong", "", "", 2, static_cast<Bytes>(bytes), "one_way_time"}, "s", {samples}});
  }
  return {{"made up", result}};
}

void fit_by_sizes(benchmark::State& state) {
  const auto inputs = noisy_ping_pong(state.range(0));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(calibrate::fit(inputs, {}));
}
BENCHMARK(fit_by_sizes)->Arg(25)->Arg(1000)->Arg(10000)->Unit(benchmark::kMillisecond);

void fit_by_hosts(benchmark::State& state) {
  const auto inputs = noisy_ping_pong(25);
  const calibrate::Options options{.hosts = static_cast<int>(state.range(0))};
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(calibrate::fit(inputs, {}, options));
}
BENCHMARK(fit_by_hosts)->Arg(1000)->Arg(10000)->Arg(100000)->Unit(benchmark::kMillisecond);

/// What a twin's tables and noise cost the simulator for each message.
void time_a_message(benchmark::State& state) {
  constexpr int hosts = 1024;
  const twin::Level level = calibrate::fit(noisy_ping_pong(25), {}).twin.levels[0];
  twin::Traffic traffic(hosts, 1);
  twin::Message message{.bytes = 4096, .route = level.reference, .in_order = true};
  for ([[maybe_unused]] auto _ : state) {
    message.from = (message.from + 1) % hosts;
    message.to = (message.from + 37) % hosts;
    message.now += 1e-6;
    benchmark::DoNotOptimize(traffic.admit(level, message));
  }
}
BENCHMARK(time_a_message);

}  // namespace
}  // namespace mpitwin
