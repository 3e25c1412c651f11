#include <gmock/gmock.h>

#include <cmath>

#include "mpitwin/base/stats/clock_fit.hpp"
#include "mpitwin/base/stats/start_schedule.hpp"

namespace mpitwin::stats {
namespace {

TEST(ClockFit, RecoversAPlantedOffsetAndDrift) {
  const auto remote = [](double local) { return 500 + local * (1 + 20e-6); };
  ClockFit fit;
  fit.add({1, remote(1), 1e-6});
  fit.add({11, remote(11), 1e-6});
  EXPECT_NEAR(fit.remote_time(100), remote(100), 1e-9);
  EXPECT_NEAR(fit.local_time(remote(100)), 100, 1e-9);
}

TEST(ClockFit, TakesNoReadingErrorForDrift) {
  ClockFit fit;
  fit.add({1, 1, 1e-6});
  fit.add({1.001, 1.001 + 1e-6, 1e-6});
  EXPECT_NEAR(fit.remote_time(100), 100, 2e-6);
}

TEST(ClockFit, FollowsAWanderingRateForAnHour) {
  // The rate swings between 0 and 40 parts in a million every ten minutes.
  const auto remote = [](double local) {
    return local + 20e-6 * (local + 95 * std::sin(local / 95));
  };
  ClockFit fit;
  double worst = 0;
  double local = 0;
  for (int reading = 0; local < 3600; ++reading) {
    fit.add({local, remote(local) + (reading % 2 == 0 ? 50e-9 : -50e-9), 1e-6});
    local += fit.horizon();
    worst = std::max(worst, std::abs(fit.remote_time(local) - remote(local)));
    if (reading % 1000 == 999) local += 100;  // a kernel that needs no common clock
  }
  EXPECT_LT(worst, 250e-9);
  EXPECT_GT(fit.horizon(), 0.01);
}

TEST(StartSchedule, KeepsAnOverrunAndDropsWhatItDelayed) {
  const StartSchedule schedule{.first = 100, .window = 10};
  EXPECT_THAT(schedule.durations(99, {102, 125, 127, 133}), testing::ElementsAre(2, 15, 3));
}

TEST(StartSchedule, AShortOperationRestsBriefly) {
  EXPECT_NEAR(window_for({200e-9}), 3.25e-6, 1e-12);
  EXPECT_NEAR(window_for({4e-6}), 21e-6, 1e-12);
  EXPECT_NEAR(window_for({4e-3}), 5.1e-3, 1e-12);
}

TEST(StartSchedule, DropsAStartThatARankHeardOfTooLate) {
  const StartSchedule schedule{.first = 100, .window = 10};
  EXPECT_THAT(schedule.durations(101, {104, 112}), testing::ElementsAre(2));
}

}  // namespace
}  // namespace mpitwin::stats
