#include <gtest/gtest.h>

#include "mpitwin/twin/twin.hpp"
#include "support/files.hpp"

namespace mpitwin::twin {
namespace {

TEST(QueueLimits, AreStoredInTheTwin) {
  topology::Topology platform;
  EXPECT_FALSE(read_terms(platform).queues);
  write_twin({.queues = QueueLimits{2.5e-3, 70000}}, platform);
  EXPECT_DOUBLE_EQ(read_terms(platform).queues.value_or(QueueLimits{}).drain_time, 2.5e-3);
  write_twin({.queues = QueueLimits{.flow_bytes = 500, .busy_bytes = 70}}, platform);
  const QueueLimits read = read_terms(platform).queues.value_or(QueueLimits{});
  EXPECT_EQ(read.drain_time, QueueLimits::unlimited);
  EXPECT_EQ(read.flow_bytes, 500);
  EXPECT_EQ(read.busy_bytes, 70);

  platform.props["mpitwin/queue_drain_time"] = "5";
  EXPECT_TRUE(test::contains(test::refusal([&] { read_terms(platform, "twin.xml"); }),
                             "twin.xml: the prop mpitwin/queue_drain_time must be a time"));
}

}  // namespace
}  // namespace mpitwin::twin
