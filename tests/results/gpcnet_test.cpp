#include "mpitwin/results/gpcnet.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace mpitwin::results {
namespace {

Series congestion_series(const std::string& variant, Bytes bytes, const std::string& metric,
                         const std::vector<std::vector<double>>& launches) {
  Series series{{"congestion", variant, "", 10, bytes, metric}};
  for (const auto& samples : launches) series.launches.emplace_back(samples);
  return series;
}

TEST(GpcnetTables, UseItsNamesAndUnits) {
  const std::string text =
      gpcnet_text({.series = {congestion_series("ring_latency", 8, "isolated", {{4e-6}}),
                              congestion_series("ring_bandwidth", 1024, "loaded", {{1, 3}}),
                              congestion_series("ring_bandwidth", 1024, "loaded_bandwidth",
                                                {{30.0 * MiB, 10.0 * MiB}}),
                              congestion_series("ring_latency", 8, "impact", {{2}, {3}, {7}}),
                              congestion_series("ring_latency", 8, "impact_p99", {{9}})},
                   .notes = {{Note::Kind::warning, "congestion", "no link is shared"}}});
  EXPECT_TRUE(test::contains(
      text, "RR Two-sided Lat (8 B) |          2.0 |          2.0 |         usec |"));
  EXPECT_TRUE(test::contains(
      text, "RR Two-sided BW (1024 B) |         15.0 |         10.2 |   MiB/s/rank |"));
  EXPECT_TRUE(test::contains(text, "RR Two-sided Lat (8 B) | 3.0X [2.00, 7.00] |         9.0X |"));
  EXPECT_TRUE(test::contains(text, "warning: no link is shared"));
}

TEST(GpcnetTables, NeedACongestionTest) {
  EXPECT_TRUE(test::contains(test::refusal([] { gpcnet_text({}); }), "no congestion test"));
}

}  // namespace
}  // namespace mpitwin::results
