// Noise of each kind is planted in a cluster of a few lines. A twin of its ping-pongs must then
// agree with it on many hosts.
#include "mpitwin/twin/terms/noise.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::calibrate {
namespace {

/// The time of a message to a host, of a size, that sets out at a time.
using NoisyCluster = std::function<double(int, double, double)>;

constexpr int noisy_hosts = 16;
constexpr double planted_stall = 30e-6;
constexpr double middle_size = 32768;

double calm_time(double bytes) { return 2e-6 + bytes / 1e10; }

/// Steps in which each of some hosts sends to the next, and all wait for the slowest.
std::vector<double> lockstep_times(const NoisyCluster& cluster, double bytes, int runs = 4000) {
  std::vector<double> times;
  double now = 100;
  for (int run = 0; run < runs; ++run) {
    const double began = now;
    for (int step = 0; step < 4; ++step) {
      double slowest = 0;
      for (int to = 0; to < noisy_hosts; ++to) slowest = std::max(slowest, cluster(to, bytes, now));
      now += slowest;
    }
    times.push_back(now - began);
  }
  return times;
}

std::vector<double> half_round_trips(const NoisyCluster& cluster, double bytes, double& now,
                                     int samples = 10000) {
  std::vector<double> times;
  for (int i = 0; i < samples; ++i) {
    const double began = now;
    for (const int to : {1, 0}) now += cluster(to, bytes, now);
    times.push_back((now - began) / 2);
  }
  return times;
}

twin::Twin twin_of_launches(const std::vector<NoisyCluster>& launches, int samples = 10000) {
  results::Result result;
  double now = 0;
  for (Bytes bytes = 8; bytes <= MiB; bytes *= 2) {
    results::Series series{{"ping_pong", "", "", 2, bytes, "one_way_time"}};
    for (const NoisyCluster& launch : launches)
      series.launches.emplace_back(
          half_round_trips(launch, static_cast<double>(bytes), now, samples));
    result.series.push_back(series);
  }
  return twin::read_terms(fit({{"planted", result}}, {}).platform);
}

NoisyCluster simulated(const twin::Twin& twin) {
  return [level = twin.levels.at(0), noise = twin::Noise(noisy_hosts, 1)](int to, double bytes,
                                                                          double now) mutable {
    const twin::Cost cost = level.cost(bytes);
    return noise.disturb(level, {to ^ 1, to, bytes, now}, cost, {cost.latency(), cost.transfer})
        .time();
  };
}

double share_above(const std::vector<double>& times, double limit) {
  const auto slow = std::ranges::count_if(times, [limit](double time) { return time > limit; });
  return static_cast<double>(slow) / static_cast<double>(times.size());
}

/// How often a ping-pong stalls, and how often a run on many hosts does. A twin knows a frequency
/// only to lie between two of its quantiles, so those planted here lie midway.
void expect_like_stalls(const std::function<NoisyCluster()>& planted, double bytes) {
  const twin::Twin twin = twin_of_launches({planted()});
  const auto of_a_pair = [bytes](const NoisyCluster& cluster) {
    double now = 0;
    return share_above(half_round_trips(cluster, bytes, now, 40000),
                       calm_time(bytes) + planted_stall / 4);
  };
  const auto of_many = [bytes](const NoisyCluster& cluster) {
    return share_above(lockstep_times(cluster, bytes), 4 * calm_time(bytes) + planted_stall / 2);
  };
  EXPECT_NEAR(of_a_pair(simulated(twin)) / of_a_pair(planted()), 1, 0.2);
  EXPECT_NEAR(of_many(simulated(twin)) / of_many(planted()), 1, 0.2);
}

TEST(PlantedNoise, StallsOfMessagesAddUpWithTheMessages) {
  expect_like_stalls(
      [] {
        return [random = Random(1)](int, double bytes, double) mutable {
          return calm_time(bytes) + (random.uniform() < 0.009 ? planted_stall : 0);
        };
      },
      middle_size);
}

TEST(PlantedNoise, StallsOfHostsAddUpWithHostsAndTime) {
  expect_like_stalls(
      [] {
        return [](int to, double bytes, double now) {
          // Once in every period, at an instant of the host's own.
          constexpr double period = 1.2e-3;
          const double arrival = now + calm_time(bytes);
          const double tick = std::floor(arrival / period);
          Random random(static_cast<std::uint64_t>(tick), at(to));
          const double stall = tick * period + random.uniform() * (period - planted_stall);
          return (arrival < stall ? arrival : std::max(arrival, stall + planted_stall)) - now;
        };
      },
      middle_size);
}

TEST(PlantedNoise, StallsOfASpellDoNotAddUp) {
  expect_like_stalls(
      [] {
        return [](int, double bytes, double now) {
          Random random(static_cast<std::uint64_t>(now * 1e9));
          const bool stalls = bytes == middle_size && random.uniform() < 0.019;
          return calm_time(bytes) + (stalls ? planted_stall : 0);
        };
      },
      middle_size);
}

TEST(PlantedNoise, ATailInProportionToTheTimeIsEachMessagesOwn) {
  const auto planted = [] {
    return [random = Random(2)](int, double bytes, double) mutable {
      return calm_time(bytes) * (random.uniform() < 0.009 ? 3 : 1);
    };
  };
  const auto slow_share = [](const NoisyCluster& cluster) {
    return share_above(lockstep_times(cluster, 1e6), 5 * calm_time(1e6));
  };
  EXPECT_NEAR(slow_share(simulated(twin_of_launches({planted()}))) / slow_share(planted()), 1, 0.2);
}

NoisyCluster jittery_at_pace(double pace, std::uint64_t seed, double jitter) {
  return [=, random = Random(seed)](int, double bytes, double) mutable {
    return pace * calm_time(bytes) * (1 + jitter * (2 * random.uniform() - 1));
  };
}

TEST(PlantedNoise, ALaunchKeepsItsPaceOnAllHosts) {
  const auto launch = [](double pace) { return jittery_at_pace(pace, 3, 0.02); };
  const twin::Twin twin = twin_of_launches({launch(1.5), launch(0.8), launch(1)}, 200);
  const std::array paces{1.0, 0.8, 1.5};
  for (std::size_t i = 0; i < paces.size(); ++i) {
    twin::Twin launched = twin;
    twin::set_pace_of_launch(launched, i);
    EXPECT_NEAR(stats::median(lockstep_times(simulated(launched), 1024, 100)) /
                    stats::median(lockstep_times(launch(paces[i]), 1024, 100)),
                1, 0.025)
        << i;
  }
}

TEST(PlantedNoise, LaunchesThatDifferByChanceKeepOnePace) {
  std::vector<NoisyCluster> launches;
  for (std::uint64_t seed = 0; seed < 7; ++seed) launches.push_back(jittery_at_pace(1, seed, 0.5));
  twin::Twin twin = twin_of_launches(launches, 20);
  const twin::Level median = twin.levels[0];
  twin::set_pace_of_launch(twin, 4);
  std::vector<double> paces;
  for (const Bytes bytes : median.sizes) {
    const auto size = static_cast<double>(bytes);
    paces.push_back(twin.levels[0].cost(size).time / median.cost(size).time);
  }
  // The slowest of seven medians of 20 such samples is about 7% above the middle one.
  EXPECT_LT(stats::median(paces), 1.025);
}

}  // namespace
}  // namespace mpitwin::calibrate
