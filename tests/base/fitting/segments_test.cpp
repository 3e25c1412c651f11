#include "mpitwin/base/fitting/segments.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "mpitwin/base/random.hpp"

namespace mpitwin::fitting {
namespace {

TEST(Curve, InterpolatesAndStaysLevelBeyondItsEnds) {
  const Curve curve({{10, 1}, {20, 3}});
  EXPECT_EQ(curve(0), 1);
  EXPECT_EQ(curve(15), 2);
  EXPECT_EQ(curve(1e9), 3);
  EXPECT_EQ(Curve()(5), 0);
  EXPECT_THROW(Curve({{10, 1}, {10, 2}}), std::invalid_argument);
}

double time_with_a_rendezvous(double bytes) {
  return bytes < 12000 ? 2e-6 + bytes / 4e9 : 9e-6 + bytes / 10e9;
}

TEST(Segments, OneLineNeedsOneSegment) {
  std::vector<Knot> points;
  points.reserve(24);
  for (int power = 0; power < 24; ++power) {
    points.push_back({std::pow(2, power), 1e-6 + std::pow(2, power) / 1e9});
  }
  const std::vector<Segment> segments = fit_segments(points);
  ASSERT_EQ(segments.size(), 1U);
  EXPECT_NEAR(segments[0].intercept, 1e-6, 1e-12);
  EXPECT_NEAR(1 / segments[0].seconds_per_byte, 1e9, 1);
}

TEST(Segments, FindAPlantedSwitchThroughNoiseAndOutliers) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    std::vector<Knot> points;
    for (int i = 0; i < 400; ++i) {
      const double bytes = 100 * std::pow(1.025, i);
      const double noise = i % 37 == 5 ? 3 : 0.95 + 0.1 * random.uniform();
      points.push_back({bytes, time_with_a_rendezvous(bytes) * noise});
    }
    const std::vector<Segment> segments = fit_segments(points);
    ASSERT_EQ(segments.size(), 2U) << "seed " << seed;
    EXPECT_LT(segments[0].last, 12000);
    EXPECT_GE(segments[1].first, 12000);
    const Curve curve = join_segments(segments);
    for (const Knot& point : points) {
      EXPECT_NEAR(curve(point.bytes) / time_with_a_rendezvous(point.bytes), 1, 0.02);
    }
  }
}

}  // namespace
}  // namespace mpitwin::fitting
