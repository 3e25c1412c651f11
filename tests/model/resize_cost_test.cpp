#include "mpitwin/model/resize_cost.hpp"

#include <gtest/gtest.h>

#include "mpitwin/base/error.hpp"

namespace mpitwin::model {
namespace {

TEST(ResizeCost, ReadsWhatItWrites) {
  const SpawnCost cost{.spawn = {0.25, 0.0125}, .merge = {1e-3, 0}};
  EXPECT_EQ(parse_spawn_cost(to_property(cost)), cost);
  EXPECT_DOUBLE_EQ(cost.spawn.of(4), 0.3);
}

TEST(ResizeCost, RefusesAnythingButSeconds) {
  for (const char* text : {"", "1 2 3", "1 2 3 4 5", "1 2 3 -4", "1 2 3 4ms", "1 2 x 3 4"}) {
    EXPECT_THROW(parse_spawn_cost(text), InputError) << text;
  }
  EXPECT_THROW(parse_cell_time("nan"), InputError);
}

TEST(ResizeCost, FitsALineWithoutNegativeTerms) {
  EXPECT_EQ(fit_growth_cost({{1, 5}, {2, 7}, {5, 13}}), (GrowthCost{3, 2}));
  EXPECT_EQ(fit_growth_cost({{3, 8}}), (GrowthCost{8, 0}));
  EXPECT_EQ(fit_growth_cost({{1, 6}, {3, 4}}), (GrowthCost{5, 0}));
  EXPECT_EQ(fit_growth_cost({{1, 1}, {3, 13}}), (GrowthCost{0, 4}));
}

TEST(ResizeCost, BreakEvenIsTheFirstIterationInProfit) {
  EXPECT_EQ(break_even(10, 3, 1), 5);
  EXPECT_EQ(break_even(10.5, 3, 1), 6);
  EXPECT_EQ(break_even(10, 3, 3), std::nullopt);
}

}  // namespace
}  // namespace mpitwin::model
