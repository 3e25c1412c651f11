#include "mpitwin/base/stats/stopping.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "mpitwin/base/random.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::stats {
namespace {

std::vector<double> sample_until_done(const StoppingRule& rule, double spread, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> samples;
  while (int more = rule.next_batch(samples)) {
    while (more-- > 0) samples.push_back(1 + spread * (random.uniform() - 0.5));
  }
  return samples;
}

TEST(MedianInterval, MatchesTheBinomialTable) {
  std::vector<double> ranks(100);
  std::iota(ranks.begin(), ranks.end(), 1);
  const Interval interval = median_interval(ranks);
  EXPECT_EQ(interval.low, 40);
  EXPECT_EQ(interval.high, 61);
  EXPECT_NEAR(interval.confidence, 0.9648, 1e-4);
  EXPECT_DOUBLE_EQ(median_interval({1, 2, 3, 4, 5}).confidence, 0.9375);
}

TEST(StoppingRule, StaysBetweenItsCounts) {
  EXPECT_EQ(sample_until_done({}, 0.001, 1).size(), 30U);
  EXPECT_EQ(sample_until_done({}, 1.9, 1).size(), 1000U);
  EXPECT_EQ(sample_until_done(StoppingRule::exactly(7), 1.9, 1).size(), 7U);
}

TEST(StoppingRule, SpendsNoMoreThanItsTime) {
  const StoppingRule rule{.max_time = 2};
  EXPECT_EQ(rule.next_batch({}), 5);
  EXPECT_EQ(rule.next_batch({1, 2, 3, 4, 5}, 0.5), 15);
  EXPECT_EQ(rule.next_batch({1, 2, 3, 4, 5}, 2.5), 0);
}

TEST(StoppingRule, ReachesItsPrecisionAsOftenAsItPromises) {
  int precise = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    if (std::abs(median(sample_until_done({}, 0.4, seed)) - 1) <= 0.025) ++precise;
  }
  EXPECT_GE(precise, 285);
}

}  // namespace
}  // namespace mpitwin::stats
