#include "mpitwin/twin/terms/standing_queues.hpp"

#include <gtest/gtest.h>

namespace mpitwin::twin {
namespace {

/// Two racks of `rack_size` hosts. Links carry 1 MB/s, but for the hosts' own way out.
class QueuedRacks {
 public:
  static constexpr int rack_size = 10;

  explicit QueuedRacks(const QueueLimits& limits, double sender_rate = 1e6) : queues_(limits) {
    for (int id = 0; id < rack_link + 2; ++id) queues_.add_link(id < hosts ? sender_rate : 1e6);
  }

  void send(int from, int to, double bytes = 1e6) {
    sent_.emplace_back(route(from, to), bytes);
    std::vector<StandingQueues::Backlog> backlogs;
    backlogs.reserve(sent_.size());
    for (const auto& [links, left] : sent_) backlogs.push_back({links, left});
    queues_.settle(0, backlogs);
  }

  /// From the first rack to the second, between hosts of their own.
  void send_across(int flows, double bytes = 1e6) {
    for (int host = 0; host < flows; ++host) send(host, rack_size + host, bytes);
  }

  double wait(int from, int to, double now = 0, double bytes = 0) const {
    return queues_.wait(now, route(from, to), bytes);
  }
  double wait_across(double now = 0, double bytes = 0) const {
    return wait(rack_size - 1, hosts - 1, now, bytes);
  }
  double handicap(int from, int to) const { return queues_.handicap(route(from, to)); }

 private:
  static constexpr int hosts = 2 * rack_size;
  static constexpr int rack_link = 2 * hosts;

  static std::vector<int> route(int from, int to) {
    if (from / rack_size == to / rack_size) return {from, hosts + to};
    return {from, rack_link + from / rack_size, hosts + to};
  }

  StandingQueues queues_;
  std::vector<std::pair<std::vector<int>, double>> sent_;
};

TEST(StandingQueues, SendersThatTheLinkKeepsUpWithBuildNoQueue) {
  QueuedRacks two_slow({.flow_bytes = 2000}, 0.5e6);
  two_slow.send_across(2);
  EXPECT_EQ(two_slow.wait_across(), 0);
  QueuedRacks one_fast({.flow_bytes = 2000}, 2e6);
  one_fast.send_across(1);
  EXPECT_NEAR(one_fast.wait_across(), 0.002, 1e-6);
}

TEST(StandingQueues, AFewPacketsWaitAtALinkThatIsNotOverloaded) {
  for (const int flows : {0, 1, 2}) {
    QueuedRacks racks({.busy_bytes = 1000}, 0.5e6);
    racks.send_across(flows);
    EXPECT_NEAR(racks.wait_across(), flows * 0.0005, 1e-9);
  }
}

TEST(StandingQueues, TheWaitsAtBusyLinksAddUp) {
  QueuedRacks racks({.busy_bytes = 1000});
  racks.send(0, 10);
  EXPECT_NEAR(racks.wait(1, 11), 0.001, 1e-9);
  EXPECT_NEAR(racks.wait(1, 10), 0.002, 1e-9);
}

TEST(StandingQueues, StayFullUntilTheLastBytesDrain) {
  QueuedRacks racks({.drain_time = 0.01});
  racks.send_across(3);
  EXPECT_NEAR(racks.wait_across(0.5), 0.01, 1e-9);
  EXPECT_NEAR(racks.wait_across(2.997), 0.003, 1e-9);
  EXPECT_EQ(racks.wait_across(3.001), 0);
}

TEST(StandingQueues, GrowWithTheFlowsUpToTheBuffer) {
  for (const int flows : {2, 3, 5, 9}) {
    QueuedRacks racks({.drain_time = 0.01, .flow_bytes = 2000});
    racks.send_across(flows);
    EXPECT_NEAR(racks.wait_across(), std::min(flows * 0.002, 0.01), 1e-6) << flows;
    EXPECT_NEAR(racks.handicap(0, 10), 1, 1e-3) << flows;
  }
}

TEST(StandingQueues, WithSharingTheyAddUpToFirstInFirstOut) {
  QueuedRacks racks({});
  racks.send_across(5, 2000);
  for (const double bytes : {10.0, 500.0, 2000.0}) {
    const double shared = 6 * bytes / 1e6;
    EXPECT_NEAR(racks.wait_across(0, bytes) + shared, (5 * 2000 + bytes) / 1e6, 1e-6);
  }
}

TEST(StandingQueues, LeaveLongMessagesToSharing) {
  QueuedRacks racks({.flow_bytes = 2000});
  racks.send_across(3);
  EXPECT_NEAR(racks.wait_across(0.5, 2000), 0, 1e-6);
}

TEST(StandingQueues, FlowsHeldBackElsewhereBuildNoQueue) {
  QueuedRacks racks({.flow_bytes = 2000});
  for (const int host : {0, 1, 2}) racks.send(host, 10);
  EXPECT_NEAR(racks.wait_across(), 0.006, 1e-6);
  for (const int host : {11, 12}) racks.send(host, 10);
  EXPECT_EQ(racks.wait_across(), 0);
  EXPECT_NEAR(racks.wait(13, 10), 0.01, 1e-4);
}

TEST(StandingQueues, TheFlowsOfOneSenderQueueOnItsOwnLink) {
  QueuedRacks racks({.flow_bytes = 2000});
  for (const int host : {10, 11}) racks.send(0, host);
  EXPECT_EQ(racks.wait_across(), 0);
  EXPECT_NEAR(racks.wait(0, 1), 0.004, 1e-6);
}

// Nine flows get a ninth of the uplink each, so their round trip is 9 windows. The two flows of a
// host within its rack get a third of its link each, so 3 of the 9 are waited for there.
TEST(StandingQueues, AWindowSpreadsOverTheQueuesOfItsRoute) {
  QueuedRacks racks({.flow_bytes = 1000});
  for (const int from : {0, 1, 2, 10, 11, 12}) {
    for (const int to : {0, 1, 2, 10, 11, 12}) {
      if (from != to) racks.send(from, to);
    }
  }
  EXPECT_NEAR(racks.wait_across(), 0.006, 1e-4);
  EXPECT_NEAR(racks.wait(0, 1), 0.003, 1e-4);
  EXPECT_NEAR(racks.handicap(0, 10), 1.5, 0.03);
  EXPECT_EQ(racks.handicap(9, 19), 1);
}

}  // namespace
}  // namespace mpitwin::twin
