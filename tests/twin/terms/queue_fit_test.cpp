#include <gtest/gtest.h>

#include <algorithm>

#include "mpitwin/twin/terms/queue.hpp"

namespace mpitwin::twin {
namespace {

/// What a probe with an idle round trip of 50 us reads on a link of 1 MB/s.
std::optional<twin::QueueLimits> refit_queue(const twin::QueueLimits& planted,
                                             const std::vector<int>& loads = {2, 4, 8}) {
  std::vector<ProbeReading> readings{{0, 50e-6, 0}};
  for (const int flows : loads) {
    const double delay = std::min(flows * planted.flow_bytes / 1e6, planted.drain_time);
    readings.push_back({flows, 50e-6 + delay, 1e6});
  }
  return fit_queue_limits(readings);
}

TEST(QueueFit, TellsWindowsFromBuffers) {
  for (const twin::QueueLimits& planted :
       {twin::QueueLimits{.drain_time = 0.01}, {.flow_bytes = 2000}, {0.01, 2000}}) {
    const twin::QueueLimits fitted = refit_queue(planted).value_or(twin::QueueLimits{0, 0});
    EXPECT_DOUBLE_EQ(fitted.drain_time, planted.drain_time);
    EXPECT_DOUBLE_EQ(fitted.flow_bytes, planted.flow_bytes);
  }
}

TEST(QueueFit, TakesASingleLoadForAFullBuffer) {
  const auto fitted = refit_queue({.flow_bytes = 2000}, {2}).value_or(twin::QueueLimits{});
  EXPECT_DOUBLE_EQ(fitted.drain_time, 0.004);
}

TEST(QueueFit, ALoneFlowShowsTheQueueOfAFullLinkUnlessItOverloadsOne) {
  const auto busy_bytes = [](double lone_delay) {
    const auto fitted = fit_queue_limits({{0, 0, 0}, {1, lone_delay, 1e6}, {2, 0.004, 1e6}});
    return fitted.value_or(twin::QueueLimits{.busy_bytes = -1}).busy_bytes;
  };
  EXPECT_DOUBLE_EQ(busy_bytes(0.0003), 300);
  EXPECT_EQ(busy_bytes(0.002), 0);
}

TEST(QueueFit, ALoneFlowsDelayIsSpreadOverTheLinksThatTheProbeSharesWithIt) {
  const auto fitted = fit_queue_limits({{0, 0, 0}, {1, 0.0006, 1e6, 3}, {2, 0.004, 1e6, 3}});
  EXPECT_DOUBLE_EQ(fitted.value_or(twin::QueueLimits{}).busy_bytes, 200);
}

TEST(QueueFit, InventsNoQueue) {
  EXPECT_FALSE(refit_queue({.drain_time = 20e-6}));
  EXPECT_FALSE(fit_queue_limits({}));
  EXPECT_FALSE(fit_queue_limits({{2, 0.01, 1e6}}));
}

}  // namespace
}  // namespace mpitwin::twin
