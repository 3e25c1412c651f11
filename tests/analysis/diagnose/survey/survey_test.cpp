#include "mpitwin/analysis/diagnose/survey/survey.hpp"

#include <gtest/gtest.h>

#include "analysis/diagnose/paper_cluster.hpp"
#include "mpitwin/results/json.hpp"
#include "support/files.hpp"

namespace mpitwin::diagnose {
namespace {

results::Result stored(const Survey& survey) { return {.tables = to_tables(survey)}; }

Survey survey_with_slow_host(const std::string& host) {
  test::PaperCluster cluster{test::rack_cluster({5, 5, 5})};
  if (!host.empty()) test::link_of(cluster.real, host).bandwidth /= 2;
  return cluster.survey();
}

TEST(StoredSurvey, ReadsBackToFourDigits) {
  Survey written = survey_with_slow_host("h3");
  written.bit_errors = {{{4, 2}, 17}};
  const std::vector<Survey> read =
      surveys_in(results::from_json(results::to_json(stored(written)), "r.json"));
  ASSERT_EQ(read.size(), 1);
  ASSERT_EQ(read[0].rounds.size(), written.rounds.size());
  for (std::size_t round = 0; round < written.rounds.size(); ++round) {
    EXPECT_EQ(read[0].rounds[round].ranks, written.rounds[round].ranks);
    for (std::size_t i = 0; i < 2 * written.rounds[round].ranks.size(); ++i) {
      const Timing before = written.rounds[round].timings[i % 2][i / 2];
      const Timing after = read[0].rounds[round].timings[i % 2][i / 2];
      EXPECT_NEAR(after.median / before.median, 1, 1e-4);
      EXPECT_NEAR(after.tail / before.tail, 1, 1e-4);
    }
  }
  EXPECT_EQ(read[0].solos.back().timings[1].median, written.solos.back().timings[1].median);
  EXPECT_EQ(read[0].load_tests.back().flows, written.load_tests.back().flows);
  EXPECT_EQ(read[0].bit_errors.at(0).bits, 17);
  EXPECT_EQ(headline(diagnose(read[0], read[0].fabric).findings.back()), "slow host h3");
}

TEST(StoredSurvey, CorruptTablesAreRefusedByName) {
  const results::Result sound = stored(survey_with_slow_host(""));
  const auto refusal_after = [&](const std::string& name,
                                 const std::function<void(results::Table&)>& damage) {
    results::Result result = sound;
    damage(*std::ranges::find(result.tables, name, &results::Table::name));
    return test::refusal([&] { surveys_in(result); });
  };
  EXPECT_TRUE(test::contains(
      refusal_after("matrix", [](auto& table) { table.texts["tail"][2].pop_back(); }),
      "'matrix' is corrupt"));
  EXPECT_TRUE(
      test::contains(refusal_after("matrix", [](auto& table) { table.texts["ranks"][0][4] = '9'; }),
                     "'matrix' is corrupt"));
  EXPECT_TRUE(
      test::contains(refusal_after("alone", [](auto& table) { table.numbers["second"][0] = 15; }),
                     "'alone' is corrupt"));
  EXPECT_TRUE(test::contains(
      refusal_after("hierarchy", [](auto& table) { table.numbers["parent"][16] = 16; }),
      "'hierarchy' is corrupt"));
  EXPECT_TRUE(test::contains(test::refusal([] { diagnose(results::Result{}); }), "no pair matrix"));
}

TEST(StoredSurvey, AFaultCountsIfMostLaunchesShowIt) {
  results::Result result;
  for (const char* host : {"h3", "h8", "h3"})
    results::add_launch(result, stored(survey_with_slow_host(host)));
  const Diagnosis diagnosis = diagnose(result);
  ASSERT_EQ(diagnosis.findings.size(), 1);
  EXPECT_EQ(headline(diagnosis.findings[0]), "slow host h3");
  EXPECT_TRUE(test::contains(diagnosis.findings[0].evidence, "in 2 of 3 launches"));
  EXPECT_TRUE(test::contains(diagnosis.remarks.back(), "not confirmed: slow host h8"));
}

}  // namespace
}  // namespace mpitwin::diagnose
