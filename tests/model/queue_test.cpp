#include "mpitwin/model/queue.hpp"

#include <gtest/gtest.h>

#include <array>

#include "support/files.hpp"

namespace mpitwin::model {
namespace {

/// A link of 1 MB/s that `flows` messages of `bytes` enter at time 0.
LinkQueue queue_behind(int flows, double bytes, const QueueLimits& limits,
                       double sender_rate = 1e6) {
  LinkQueue queue(1e6, limits);
  for (int flow = 0; flow < flows; ++flow) queue.admit({0, bytes, at(flow)}, sender_rate);
  return queue;
}

double wait_at(LinkQueue& queue, double now, double bytes = 0) {
  return queue.admit({now, bytes, 99}, 1e6);
}

TEST(LinkQueue, SendersThatTheLinkKeepsUpWithBuildNoQueue) {
  LinkQueue two_slow = queue_behind(2, 1e6, {}, 0.5e6);
  EXPECT_EQ(wait_at(two_slow, 0.5), 0);
  LinkQueue one_fast = queue_behind(1, 1e6, {}, 2e6);
  EXPECT_NEAR(wait_at(one_fast, 0.25), 0.75, 1e-12);
}

TEST(LinkQueue, AFewPacketsWaitAtALinkThatIsNotOverloaded) {
  for (const int flows : {0, 1, 2}) {
    LinkQueue queue = queue_behind(flows, 1e6, {.busy_bytes = 1000}, 0.5e6);
    EXPECT_NEAR(wait_at(queue, 0.5), flows * 0.0005, 1e-12);
  }
}

TEST(LinkQueue, StaysFullUntilTheLastBytesDrain) {
  LinkQueue queue = queue_behind(3, 1e6, {.drain_time = 0.01});
  EXPECT_NEAR(wait_at(queue, 0.5), 0.01, 1e-12);
  EXPECT_NEAR(wait_at(queue, 2.997), 0.003, 1e-12);
  EXPECT_EQ(wait_at(queue, 3.001), 0);
}

TEST(LinkQueue, GrowsWithTheFlowsUpToTheBuffer) {
  for (const int flows : {2, 3, 5, 9}) {
    LinkQueue queue = queue_behind(flows, 1e6, {.drain_time = 0.01, .flow_bytes = 2000});
    EXPECT_NEAR(wait_at(queue, 0.5), std::min(flows * 0.002, 0.01), 1e-12);
  }
}

TEST(LinkQueue, MessagesOfOneConnectionAreOneFlow) {
  LinkQueue queue = queue_behind(2, 1e6, {.flow_bytes = 2000});
  for (const std::uint64_t connection : {0U, 0U, 1U}) queue.admit({0.1, 1e6, connection}, 1e6);
  EXPECT_NEAR(wait_at(queue, 3.9), 0.004, 1e-12);
  EXPECT_EQ(wait_at(queue, 4.1), 0);
}

TEST(LinkQueue, WithSharingItAddsUpToFirstInFirstOut) {
  for (const double bytes : {10.0, 500.0, 2000.0}) {
    LinkQueue queue = queue_behind(5, 2000, {});
    const double shared = 6 * bytes / 1e6;
    EXPECT_NEAR(wait_at(queue, 0, bytes) + shared, (5 * 2000 + bytes) / 1e6, 1e-12);
  }
}

TEST(LinkQueue, LeavesLongFlowsToSharing) {
  LinkQueue queue = queue_behind(3, 1e6, {.flow_bytes = 2000});
  EXPECT_EQ(wait_at(queue, 0.5, 2000), 0);
}

/// Hosts stream to one. The first three, and a probe, cross an uplink as fast as one host.
double uplink_wait_in_incast(int senders) {
  const LinkQueue idle(1e6, {.flow_bytes = 2000});
  std::vector<LinkQueue> adapters(6, idle);
  LinkQueue uplink = idle;
  LinkQueue downlink = idle;
  const std::array crossing{&uplink, &downlink};
  for (int round = 0; round < 2; ++round) {
    for (std::size_t host = 0; host < at(senders); ++host) {
      queue_along(adapters[host], std::span(crossing).last(host < 3 ? 2 : 1), {0, 1e6, host});
    }
  }
  return queue_along(adapters[5], std::span(crossing).first(1), {1, 0, 99});
}

TEST(QueueAlong, FlowsHeldBackElsewhereBuildNoQueue) {
  EXPECT_NEAR(uplink_wait_in_incast(3), 0.006, 1e-12);
  EXPECT_EQ(uplink_wait_in_incast(5), 0);
}

TEST(QueueAlong, TheFlowsOfOneSenderQueueAtItsAdapter) {
  LinkQueue adapter(1e6, {.flow_bytes = 2000});
  LinkQueue uplink = adapter;
  LinkQueue other_adapter = adapter;
  const std::array route{&uplink};
  for (const std::uint64_t connection : {0U, 1U, 0U, 1U})
    queue_along(adapter, route, {0, 1e6, connection});
  EXPECT_EQ(queue_along(other_adapter, route, {1, 0, 98}), 0);
  EXPECT_NEAR(queue_along(adapter, route, {1, 0, 99}), 0.004, 1e-12);
}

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
}  // namespace mpitwin::model
