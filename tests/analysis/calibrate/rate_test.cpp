#include <gtest/gtest.h>

#include "mpitwin/analysis/calibrate/curves.hpp"

namespace mpitwin::calibrate {
namespace {

/// The fitted rate of a link of 25 MB/s that adds `offset` to every message, if the time of 192 KiB
/// was measured `disturbance` times too long.
double rate_fitted_with(double offset, double disturbance) {
  Metrics metrics;
  for (const Bytes bytes : {48 * KiB, 192 * KiB, 768 * KiB}) {
    const double time = offset + static_cast<double>(bytes) / 25e6;
    metrics["one_way_time"].single[bytes].add(time * (bytes == 192 * KiB ? disturbance : 1));
  }
  return fit_curves(metrics).rate;
}

TEST(FittedRate, IgnoresLatencyAndBurst) {
  EXPECT_NEAR(rate_fitted_with(700e-6, 1), 25e6, 1e3);
  EXPECT_NEAR(rate_fitted_with(-700e-6, 1), 25e6, 1e3);
}

TEST(FittedRate, OfAShapedLinkSurvivesADisturbedSize) {
  EXPECT_NEAR(rate_fitted_with(-700e-6, 1.2), 25e6, 1e3);
}

}  // namespace
}  // namespace mpitwin::calibrate
