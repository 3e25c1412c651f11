#include "mpitwin/twin/terms/noise.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::twin {
namespace {

/// A ping-pong of 2 us, with an exponential tail, of which `overhead` is spent in each call.
std::vector<double> halved_round_trip_ratios(double overhead) {
  NoiseBand band;
  for (std::size_t i = 0; i < band.ratios.size(); ++i)
    band.ratios[i] = 1 - 0.3 * std::log(2 * (1 - std::min(NoiseBand::probabilities[i], 0.9995)));
  const Level level{.reference = {2e-6, 1e9},
                    .costs = {{0, 2e-6, overhead, 0, overhead}, {1e3, 2e-6, overhead, 0, overhead}},
                    .noise = {band}};
  const Cost cost = level.cost(8);
  Noise noise(2, 1);
  std::vector<double> ratios;
  for (int i = 0; i < 8000; ++i) {
    double time = 0;
    for (const int from : {0, 1}) {
      const Message message{from, 1 - from, 8, 2.0 * i + from};
      time += 2 * overhead + noise.disturb(level, message, cost, {cost.latency(), 0}).time();
    }
    ratios.push_back(time / 2 / cost.time);
  }
  return ratios;
}

TEST(Noise, ASkewedSpreadComesBack) {
  const std::vector<double> ratios = halved_round_trip_ratios(0);
  for (const double p : {0.1, 0.5, 0.9, 0.99}) {
    EXPECT_NEAR(stats::quantile(ratios, p) / (1 - 0.3 * std::log(2 * (1 - p))), 1,
                p == 0.5 ? 0.01 : 0.05)
        << p;
  }
}

TEST(Noise, TheMedianHoldsWhereOverheadsLeaveNoRoomForLuck) {
  const std::vector<double> ratios = halved_round_trip_ratios(1e-6);
  EXPECT_NEAR(stats::median(ratios), 1, 0.01);
  EXPECT_NEAR(stats::quantile(ratios, 0.9), 1 + 0.3 * std::log(5), 0.08);
}

TEST(Noise, AStallOfAHostHoldsUpAllThatItSendsAndGets) {
  // One round trip in ten has a stall of 20 us, and each is a host's.
  NoiseBand band{.of_host = std::vector(NoiseBand::probabilities.size(), 0.0)};
  for (std::size_t i = 0; i < band.ratios.size(); ++i) {
    band.of_host[i] = NoiseBand::probabilities[i] > 0.9 ? 1 : 0;
    band.ratios[i] = 1 + 5 * band.of_host[i];
  }
  const Level level{.reference = {2e-6, 1e9}, .costs = {{0, 2e-6}, {1e3, 2e-6}}, .noise = {band}};
  Noise noise(4, 1);
  const auto time = [&](int from, int to, double now) {
    return noise.disturb(level, {from, to, 8, now}, level.cost(8), {2e-6, 0}).time();
  };
  int stalls = 0;
  for (int second = 0; second < 1000; ++second) {
    const double first = time(1, 0, second);
    if (first < 15e-6) continue;
    ++stalls;
    EXPECT_NEAR(time(2, 0, second), first, 1e-9);
    EXPECT_GE(5e-6 + time(0, 3, second + 5e-6), first + 2e-6 - 1e-9);
  }
  EXPECT_NEAR(stalls, 45, 20);
}

}  // namespace
}  // namespace mpitwin::twin
