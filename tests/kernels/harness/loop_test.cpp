#include "mpitwin/kernels/harness/loop.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "mpitwin/comm/backend.hpp"

namespace mpitwin::harness {
namespace {

class SeriesKeeper : public Recorder {
 public:
  void phase(const std::string& /*what*/) override {}
  void heartbeat() override {}
  void add(results::Series added) override { series.push_back(std::move(added)); }
  void add(results::Table /*table*/) override {}
  void add(results::Note /*note*/) override {}

  std::vector<results::Series> series;
};

class Loop : public testing::Test {
 protected:
  bool is_last() const { return world.index() == world.size() - 1; }

  kernels::Job job;
  comm::Team world{MPI_COMM_WORLD};
  comm::Clock clock;
  SeriesKeeper keeper;
  Context context{job, world, clock, keeper, "test"};
  Repetitions five{stats::StoppingRule::exactly(5)};
};

TEST_F(Loop, CompletionIsTheSlowestRanksFinish) {
  const auto times = completion_times(
      context, world, {.run = [&] { comm::pause(is_last() ? 0.02 : 0.001); }}, five);
  EXPECT_EQ(times.size(), 5U);
  EXPECT_EQ(world.max(times), times);
  EXPECT_GT(std::ranges::min(times), 0.01);
  if (comm::capabilities().simulated) {
    EXPECT_NEAR(std::ranges::min(times), 0.02, 1e-4);
  }
}

TEST_F(Loop, AnOperationThatOutgrowsItsWindowIsStillTimedFromAQuietStart) {
  int runs = 0;
  five.warm_up = 0;
  const auto times =
      completion_times(context, world, {.run = [&] { comm::pause(runs++ == 0 ? 0 : 0.01); }}, five);
  EXPECT_EQ(times.size(), 5U);
  if (comm::capabilities().simulated) {
    EXPECT_NEAR(std::ranges::max(times), 0.01, 2e-3);
  }
}

TEST_F(Loop, OneRanksWrongPayloadFailsAll) {
  const Experiment broken{.run = [] {}, .check = [&] { return !is_last(); }};
  EXPECT_THROW(completion_times(context, world, broken, five), RunError);
  EXPECT_THROW(leader_times(context, world, broken, five), RunError);
}

TEST_F(Loop, MergedCountsAddUp) {
  stats::Histogram mine;
  mine.add(1e-3 * (world.index() + 1), 3);
  context.record_merged({}, mine);
  if (!world.leads()) return;
  EXPECT_EQ(keeper.series.at(0).merged().count(), 3U * static_cast<unsigned>(world.size()));
  EXPECT_DOUBLE_EQ(keeper.series.at(0).merged().max(), 1e-3 * world.size());
}

TEST(Payload, ShowsAnyOneWrongByte) {
  Payload payload(21, false);
  payload.fill(5);
  EXPECT_TRUE(payload.holds(5));
  EXPECT_FALSE(payload.holds(6));
  for (std::byte& byte : payload.bytes()) {
    byte ^= std::byte{1};
    EXPECT_FALSE(payload.holds(5));
    byte ^= std::byte{1};
  }
}

}  // namespace
}  // namespace mpitwin::harness
