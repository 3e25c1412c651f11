#include "mpitwin/results/distribution.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "mpitwin/base/random.hpp"

namespace mpitwin::results {
namespace {

Series uniform_microseconds(int samples) {
  stats::Histogram histogram;
  Random random(1);
  for (int i = 0; i < samples; ++i) histogram.add(1e-6 * (1 + random.uniform()));
  return {.key = {.kernel = "k"}, .launches = {histogram}};
}

TEST(Rebin, KeepsEverySampleWhateverTheRange) {
  const stats::Histogram histogram = uniform_microseconds(777).merged();
  for (const bool logarithmic : {false, true}) {
    for (const auto& [low, high] :
         {std::pair{0.0, 0.0}, {1.2e-6, 1.5e-6}, {1e-9, 1.0}, {5e-6, 0.0}, {0.0, 1e-7}}) {
      for (const int bins : {1, 7, 500}) {
        std::uint64_t total = 0;
        for (const CountedRange& range : rebin(histogram, {bins, logarithmic, low, high})) {
          EXPECT_LT(range.low, range.high);
          total += range.count;
        }
        EXPECT_EQ(total, 777);
      }
    }
  }
}

TEST(Rebin, EqualSamplesAndZerosHaveABin) {
  for (const double value : {0.0, 3e-6}) {
    std::uint64_t total = 0;
    for (const CountedRange& range : rebin(stats::Histogram(std::vector(4, value)), {})) {
      EXPECT_LT(range.low, range.high);
      total += range.count;
    }
    EXPECT_EQ(total, 4);
  }
}

TEST(DistributionRows, AUniformDistributionHasItsDensityAndMoments) {
  const Series series = uniform_microseconds(40'000);
  for (const bool logarithmic : {false, true}) {
    const std::vector<Row> rows = histogram_rows({series}, {4, logarithmic});
    ASSERT_EQ(rows.size(), 5);
    for (std::size_t i = 1; i < rows.size(); ++i) {
      EXPECT_NEAR(std::stod(rows[i][3]), 1e6, 0.1e6);
      EXPECT_NEAR(std::stod(rows[i][4]), std::stod(rows[i][1]) * 1e6 - 1, 0.02);
    }
    EXPECT_NEAR(std::stod(rows[2][1]), logarithmic ? std::sqrt(2) * 1e-6 : 1.5e-6, 1e-9);
    EXPECT_EQ(rows.back()[4], "1");
  }
  const Row statistics = statistics_rows({series}).back();
  EXPECT_NEAR(std::stod(statistics[2]), 1e-6 / std::sqrt(12), 3e-9);
  EXPECT_NEAR(std::stod(statistics[3]), 0, 0.03);
  EXPECT_NEAR(std::stod(statistics[4]), 1.8, 0.03);
}

}  // namespace
}  // namespace mpitwin::results
