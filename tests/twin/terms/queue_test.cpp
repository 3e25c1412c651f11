#include "mpitwin/twin/terms/queue.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace mpitwin::twin {
namespace {

TEST(QueueLimits, AreStoredInTheTwin) {
  topology::Topology platform;
  EXPECT_FALSE(read_queue_limits(platform));
  write_queue_limits({2.5e-3, 70000}, platform);
  EXPECT_DOUBLE_EQ(read_queue_limits(platform).value_or(QueueLimits{}).drain_time, 2.5e-3);
  write_queue_limits({.flow_bytes = 500, .busy_bytes = 70}, platform);
  const QueueLimits read = read_queue_limits(platform).value_or(QueueLimits{});
  EXPECT_EQ(read.drain_time, QueueLimits::unlimited);
  EXPECT_EQ(read.flow_bytes, 500);
  EXPECT_EQ(read.busy_bytes, 70);

  platform.props["mpitwin/queue_drain_time"] = "5";
  EXPECT_TRUE(test::contains(test::refusal([&] { read_queue_limits(platform, "twin.xml"); }),
                             "twin.xml: the prop mpitwin/queue_drain_time must be a time"));
}

}  // namespace
}  // namespace mpitwin::twin
