#include "mpitwin/plan/playback/carrier.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "mpitwin/base/random.hpp"

namespace mpitwin::plan::playback {
namespace {

TEST(Agenda, GivesEachEventOnceInTheOrderOfTime) {
  Random random(1);
  Agenda agenda;
  std::vector<double> times;
  const auto add = [&](double time) {
    agenda.add({time, count_of(times)});
    times.push_back(time);
  };
  add(0);
  std::vector<Happening> due;
  std::size_t taken = 0;
  for (double before = 0; !agenda.empty(); taken += due.size()) {
    const double now = agenda.take(due);
    ASSERT_GE(now, before);
    before = now;
    EXPECT_TRUE(agenda.empty() || agenda.next_time() >= now + 0.999 * tick);
    for (const Happening& event : due)
      EXPECT_NEAR(times[at(event.subject)], now + tick / 2, 0.501 * tick);
    for (int i = 0; i < 3 && times.size() < 20'000; ++i)
      add(now + std::pow(10, -10 + 6 * random.uniform()));
  }
  EXPECT_EQ(taken, times.size());
}

struct TrialFlow {
  std::vector<int> lanes;
  twin::RouteValues route;
  double start = 0;
  double bytes = 0;
};

/// Raises all rates that can still rise by as much as the tightest lane allows, until none can.
std::vector<double> rates_by_definition(const std::vector<TrialFlow>& flows,
                                        std::vector<double> room, std::vector<bool> rises) {
  std::vector<double> rates(flows.size());
  while (std::ranges::count(rises, true) > 0) {
    std::vector<double> weights(room.size());
    for (std::size_t i = 0; i < flows.size(); ++i) {
      for (const int lane : flows[i].lanes)
        weights[at(lane)] += rises[i] ? 1 / flows[i].route.latency : 0;
    }
    double step = std::numeric_limits<double>::infinity();
    for (std::size_t lane = 0; lane < room.size(); ++lane)
      step = weights[lane] > 0 ? std::min(step, room[lane] / weights[lane]) : step;
    for (std::size_t lane = 0; lane < room.size(); ++lane) room[lane] -= step * weights[lane];
    for (std::size_t i = 0; i < flows.size(); ++i) {
      rates[i] += rises[i] ? step / flows[i].route.latency : 0;
      if (std::ranges::any_of(flows[i].lanes, [&](int lane) { return room[at(lane)] < 1e-9; }))
        rises[i] = false;
    }
  }
  return rates;
}

std::vector<double> ends_by_definition(std::vector<TrialFlow> flows,
                                       const std::vector<double>& lanes) {
  std::vector<double> ends(flows.size());
  for (double now = 0; std::ranges::count(ends, 0.0) > 0;) {
    std::vector<bool> is_flowing(flows.size());
    for (std::size_t i = 0; i < flows.size(); ++i)
      is_flowing[i] = flows[i].start <= now && ends[i] == 0;
    const std::vector<double> rates = rates_by_definition(flows, lanes, is_flowing);
    double next = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < flows.size(); ++i) {
      if (ends[i] == 0)
        next = std::min(next, is_flowing[i] ? now + flows[i].bytes / rates[i] : flows[i].start);
    }
    for (std::size_t i = 0; i < flows.size(); ++i) {
      flows[i].bytes -= rates[i] * (next - now);
      if (is_flowing[i] && flows[i].bytes < 1e-9) ends[i] = next;
    }
    now = next;
  }
  return ends;
}

TEST(Carrier, SharesLanesMaxMinFairlyUnlessItIsLax) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    std::vector<double> lanes(12);
    for (double& bandwidth : lanes) bandwidth = 1 + random.uniform();
    std::vector<TrialFlow> ways(40);
    for (TrialFlow& way : ways) {
      way.lanes = {static_cast<int>(random.below(6)), 6 + static_cast<int>(random.below(6))};
      way.route = {1 + random.uniform(),
                   std::min(lanes[at(way.lanes[0])], lanes[at(way.lanes[1])])};
    }
    std::vector<TrialFlow> flows;
    for (std::size_t i = 0; i < 80; ++i) {
      TrialFlow& flow = flows.emplace_back(ways[i % ways.size()]);
      flow.start = 5 * random.uniform();
      flow.bytes = 0.2 + random.uniform();
    }
    const std::vector<double> truth = ends_by_definition(flows, lanes);

    for (const double laxity : {0.0, Carrier::most_laxity}) {
      Carrier carrier(lanes, std::nullopt);
      carrier.prepare(laxity);
      for (int i = 0; i < count_of(flows); ++i) {
        const TrialFlow& flow = flows[at(i)];
        carrier.carry(i, i % count_of(ways), flow.lanes, {.route = flow.route},
                      {flow.start, flow.bytes / flow.route.bandwidth});
      }
      std::vector<int> woken;
      std::vector<int> arrived;
      std::size_t ended = 0;
      for (; !carrier.is_idle(); ended += arrived.size()) {
        const double now = carrier.step(woken, arrived);
        carrier.share(now);
        for (const int id : arrived) EXPECT_NEAR(now / truth[at(id)], 1, 1e-7 + 2 * laxity) << seed;
      }
      EXPECT_EQ(ended, flows.size());
    }
  }
}

}  // namespace
}  // namespace mpitwin::plan::playback
