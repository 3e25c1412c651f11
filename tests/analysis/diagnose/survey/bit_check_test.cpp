#include "mpitwin/analysis/diagnose/survey/bit_check.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/diagnose/paper_cluster.hpp"

namespace mpitwin::diagnose {
namespace {

using test::PaperCluster;
using test::rack_cluster;
using testing::ElementsAre;

TEST(Diagnose, TracesBitErrorsToTheFewestPlaces) {
  Survey survey = PaperCluster{rack_cluster({4, 4, 4})}.survey();
  const auto causes = [&](const std::vector<Meeting>& damaged) {
    survey.bit_errors.clear();
    for (const Meeting ranks : damaged) survey.bit_errors.push_back({ranks, 3});
    std::vector<std::string> lines;
    for (const Finding& finding : diagnose(survey, survey.fabric).findings)
      lines.push_back(headline(finding));
    return lines;
  };
  EXPECT_THAT(causes({{2, 9}, {9, 2}}), ElementsAre("corruption h2 and h9"));
  EXPECT_THAT(causes({{5, 0}, {5, 9}, {11, 5}}), ElementsAre("corruption h5"));
  EXPECT_THAT(causes({{0, 4}, {1, 9}, {2, 6}, {3, 11}, {0, 8}, {1, 5}}),
              ElementsAre("corruption r0"));
  EXPECT_THAT(causes({{5, 0}, {5, 6}, {5, 9}, {10, 11}}),
              ElementsAre("corruption h5", "corruption h10 and h11"));
}

TEST(BitCheck, CountsEveryFlippedBit) {
  const std::vector<std::byte> sent = test_patterns(600, 1);
  EXPECT_EQ(sent[0], std::byte{0});
  EXPECT_EQ(sent[100], std::byte{0xff});
  EXPECT_EQ(sent[200] ^ sent[201], std::byte{0xff});
  std::vector<std::byte> received = sent;
  EXPECT_EQ(differing_bits(sent, received), 0);
  received.front() ^= std::byte{0x81};
  received.back() ^= std::byte{0x10};
  EXPECT_EQ(differing_bits(sent, received), 3);
}

}  // namespace
}  // namespace mpitwin::diagnose
