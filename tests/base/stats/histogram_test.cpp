#include "mpitwin/base/stats/histogram.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mpitwin/base/random.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::stats {
namespace {

std::vector<double> log_uniform(std::uint64_t seed, std::size_t count) {
  Random random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = 1e-6 * std::pow(1000, random.uniform());
  return values;
}

TEST(Histogram, QuantilesAreWithinABinOfTheSamplesOwn) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const std::vector<double> values = log_uniform(seed, seed * seed);
    const Histogram histogram(values);
    EXPECT_EQ(histogram.min(), std::ranges::min(values));
    EXPECT_EQ(histogram.max(), std::ranges::max(values));
    EXPECT_NEAR(histogram.mean(),
                std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()),
                1e-15);
    for (const double p : {0.0, 0.1, 0.5, 0.9, 0.99, 1.0}) {
      EXPECT_NEAR(histogram.quantile(p) / quantile(values, p), 1, 0.0116);
    }
  }
}

TEST(Histogram, EqualSamplesGiveTheirExactValue) {
  Histogram histogram;
  histogram.add(1.2345e-5, 7);
  EXPECT_DOUBLE_EQ(histogram.median(), 1.2345e-5);
}

TEST(Histogram, PackedOnesMergeToTheHistogramOfAllSamples) {
  const std::vector<double> values = log_uniform(3, 500);
  std::vector<double> packed = Histogram(std::span(values).first(123)).pack();
  const std::vector<double> rest = Histogram(std::span(values).subspan(123)).pack();
  packed.insert(packed.end(), rest.begin(), rest.end());

  const Histogram merged = Histogram::unpack(packed);
  EXPECT_EQ(merged.count(), 500U);
  for (const double p : {0.0, 0.3, 0.99, 1.0})
    EXPECT_NEAR(merged.quantile(p), Histogram(values).quantile(p), 1e-15);
}

TEST(Histogram, TheDistanceOfAScaledCopyIsTheLogarithmOfTheScale) {
  const std::vector<double> values = log_uniform(4, 2000);
  std::vector<double> scaled = values;
  for (double& value : scaled) value *= 1.3;
  EXPECT_NEAR(log_distance(Histogram(values), Histogram(scaled)), std::log(1.3), 1e-3);
}

}  // namespace
}  // namespace mpitwin::stats
