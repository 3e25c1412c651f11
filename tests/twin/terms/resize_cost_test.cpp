#include "mpitwin/twin/terms/resize_cost.hpp"

#include <gtest/gtest.h>

#include "mpitwin/base/error.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::twin {
namespace {

TEST(ResizeCost, ReadsWhatItWrites) {
  const SpawnCost cost{.spawn = {0.25, 0.0125, 0.001, 4}, .merge = {1e-3, 0}};
  topology::Topology platform = topology::flat(2);
  const Twin terms{.spawn = cost, .compute = ComputeCost{3, 2}};
  write_twin(terms, platform);
  EXPECT_TRUE(read_terms(platform) == terms);
  EXPECT_DOUBLE_EQ(cost.spawn.of(2, 6), 0.25 + 4 * 0.0125 + (2 + 3 + 4 + 4) * 0.001);
}

TEST(ResizeCost, RefusesAnythingButItsNumbers) {
  for (const char* text :
       {"", "1 2 3 4", "1 2 3 4 5 6 7 -8", "1ms 2 3 4 5 6 7 8", "1 2 3 4 x 5 6 7 8"}) {
    EXPECT_THROW(read_spawn_cost(text), InputError) << text;
  }
  topology::Topology platform = topology::flat(2);
  platform.props["mpitwin/compute"] = "nan 0";
  EXPECT_THROW(read_terms(platform), InputError);
}

TEST(ResizeCost, RecoversAPlantedCost) {
  const GrowthCost planted{3, 2, 0.5, 7};
  GrowthTimes times{{{2, 3}, 0}, {{3, 7}, 0}, {{2, 8}, 0}, {{4, 6}, 0}};
  for (auto& [sizes, time] : times) time = planted.of(sizes.first, sizes.second);
  EXPECT_NEAR(fit_growth_cost(times).of(5, 100), planted.of(5, 100), 1e-6);
}

TEST(ResizeCost, FitsNoMoreThanTheStepsShowAndNothingNegative) {
  EXPECT_NEAR(fit_growth_cost({{{2, 5}, 7}, {{5, 8}, 9}}).of(1, 50), 8, 1e-9);
  EXPECT_NEAR(fit_growth_cost({{{1, 2}, 6}, {{1, 4}, 4}}).of(1, 50), 5, 1e-9);
  EXPECT_NEAR(fit_growth_cost({{{1, 2}, 1}, {{1, 4}, 13}}).of(1, 11), 40, 1e-9);
}

TEST(ResizeCost, RanksBeyondTheSharedCpusSlowEachOther) {
  EXPECT_EQ((ComputeCost{3, 2}).cell_time_among(1), 3);
  EXPECT_EQ((ComputeCost{3, 2}).cell_time_among(8), 12);
  EXPECT_EQ((ComputeCost{3, 0}).cell_time_among(8), 3);
}

TEST(ResizeCost, BreakEvenIsTheFirstIterationInProfit) {
  EXPECT_EQ(break_even(10, 3, 1), 5);
  EXPECT_EQ(break_even(10.5, 3, 1), 6);
  EXPECT_EQ(break_even(10, 3, 3), std::nullopt);
}

}  // namespace
}  // namespace mpitwin::twin
