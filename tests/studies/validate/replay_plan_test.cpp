#include "mpitwin/studies/validate/replay_plan.hpp"

#include <gtest/gtest.h>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/topology/read.hpp"
#include "support/files.hpp"

namespace mpitwin::validate {
namespace {

const results::Result crowded_run{
    .provenance = {.hosts = {"c.site", "a.site", "c.site", "a.site"}},
    .scenario = "ranks = 4\nseed = 7\n[[kernel]]\nname = \"collective\"\n"};

TEST(ReplayPlan, UsesTheMeasuredHostsWhereThePlatformHasThem) {
  const auto scenario = scenario_as_measured(crowded_run, topology::parse("a\nb\nc\n", "hosts"));
  EXPECT_EQ(scenario.hosts, crowded_run.provenance.hosts);
  EXPECT_EQ(scenario.ranks_per_host, 1);
  EXPECT_EQ(scenario.seed, 7);
}

TEST(ReplayPlan, KeepsTheCrowdingOnOtherHosts) {
  const auto scenario = scenario_as_measured(crowded_run, topology::parse("a\nx\n", "hosts"));
  EXPECT_TRUE(scenario.hosts.empty());
  EXPECT_EQ(scenario.ranks_per_host, 2);
}

TEST(ReplayPlan, SaysWhyASeriesCannotBeReplayed) {
  const ReplayPlan plan = plan_from_keys({},
                                         {{"collective", "ring", "", 8, 64, "completion_time"},
                                          {"osu", "get_latency", "", 2, 8, "time"},
                                          {"ping_pong", "", "on_node", 2, 8, "gap"}},
                                         4);
  ASSERT_EQ(plan.excused.size(), 2);
  EXPECT_TRUE(test::contains(plan.excused[0].reason, "needs 8 hosts"));
  EXPECT_TRUE(test::contains(plan.excused[1].reason, "no kernel"));
  ASSERT_EQ(plan.runs.size(), 1);
  EXPECT_EQ(plan.runs[0].scenario.ranks_per_host, 2);
}

TEST(ReplayPlan, KeepsLoopsApart) {
  results::Result measured;
  measured.series = {{.key = {"collective", "reduce", "", 4, 8, "mean_rank_time"}, .loop = "osu"},
                     {.key = {"collective", "reduce", "", 4, 8, "completion_time"}}};
  const ReplayPlan plan =
      plan_from_keys(measured, {measured.series[0].key, measured.series[1].key}, 4);
  ASSERT_EQ(plan.runs.size(), 2);
  EXPECT_FALSE(test::contains(scenario::to_toml(plan.runs[0].scenario), "loop"));
  EXPECT_TRUE(test::contains(scenario::to_toml(plan.runs[1].scenario), "osu"));
}

TEST(ReplayPlan, ThousandsOfSizesStayWithinAScenariosLimit) {
  std::vector<results::Key> keys;
  for (Bytes i = 0; i < 5000; ++i)
    keys.push_back({"ping_pong", "", "", 2, GiB - i, "one_way_time"});
  std::size_t planned = 0;
  for (const ReplayRun& run : plan_from_keys({}, keys, 2).runs) {
    EXPECT_LT(scenario::pack(run.scenario).size(), limits::scenario_bytes);
    planned += run.keys.size();
  }
  EXPECT_EQ(planned, keys.size());
}

}  // namespace
}  // namespace mpitwin::validate
