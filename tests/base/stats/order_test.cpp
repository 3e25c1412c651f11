#include "mpitwin/base/stats/order.hpp"

#include <gtest/gtest.h>

namespace mpitwin::stats {
namespace {

TEST(Quantile, InterpolatesBetweenOrderStatistics) {
  const std::vector<double> values{40, 10, 80, 20};
  EXPECT_DOUBLE_EQ(quantile(values, 0), 10);
  EXPECT_DOUBLE_EQ(median(values), 30);
  EXPECT_DOUBLE_EQ(quantile(values, 0.9), 68);
  EXPECT_DOUBLE_EQ(quantile(values, 1), 80);
}

TEST(MedianInterval, LeavesOutTheExtremesFromNineValuesOn) {
  EXPECT_EQ(median_interval({8, 7, 6, 5, 4, 3, 2, 1}).high, 8);
  const Interval of_nine = median_interval({9, 8, 7, 6, 5, 4, 3, 2, 1});
  EXPECT_EQ(of_nine.low, 2);
  EXPECT_EQ(of_nine.high, 8);
}

}  // namespace
}  // namespace mpitwin::stats
