#include "mpitwin/compare/compare.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "mpitwin/base/random.hpp"
#include "mpitwin/compare/summary.hpp"
#include "support/files.hpp"

namespace mpitwin::compare {
namespace {

using test::contains;

/// A launch for each of `medians`: 1,001 samples spread evenly over 2% either side.
results::Series series_at(Bytes bytes, const std::vector<double>& medians,
                          const std::string& metric = "one_way_time",
                          const std::string& level = "") {
  results::Series series{{"ping_pong", "", level, 2, bytes, metric}};
  for (const double median : medians) {
    stats::Histogram& launch = series.launches.emplace_back();
    for (int i = -500; i <= 500; ++i) launch.add(median * 1e-6 * (1 + i * 4e-5));
  }
  return series;
}

results::Result run_on(const std::string& backend, std::vector<results::Series> series) {
  return {.provenance = {.backend = backend}, .series = std::move(series)};
}

Verdict verdict_of(const std::vector<double>& launches, double simulated, double tolerance = 0.1) {
  return compare(run_on("mpi", {series_at(8, launches)}),
                 run_on("sim", {series_at(8, {simulated})}), {tolerance})
      .verdict;
}

TEST(Compare, GatesOnTheRatioOfMedians) {
  EXPECT_EQ(verdict_of({100}, 108), Verdict::holds);
  EXPECT_EQ(verdict_of({100}, 92), Verdict::holds);
  EXPECT_EQ(verdict_of({100}, 113), Verdict::differs);
  EXPECT_EQ(verdict_of({100}, 87), Verdict::differs);
  EXPECT_EQ(verdict_of({100}, 108, 0.05), Verdict::differs);
}

TEST(Compare, TheSpreadOfLaunchesWidensTheToleranceUntilItSwampsIt) {
  EXPECT_EQ(verdict_of({94, 100, 106}, 114), Verdict::holds);
  EXPECT_EQ(verdict_of({94, 100, 106}, 120), Verdict::differs);
  EXPECT_EQ(verdict_of({70, 100, 140}, 100), Verdict::inconclusive);
  EXPECT_EQ(verdict_of({70, 100, 140}, 300), Verdict::differs);
  EXPECT_EQ(verdict_of({70, 100, 900}, 10), Verdict::differs);
}

TEST(Compare, ATwinAmongTheLaunchesDoesNotDiffer) {
  const std::vector<double> two_speeds{100, 100, 100, 200, 200};
  EXPECT_EQ(verdict_of(two_speeds, 195), Verdict::inconclusive);
  EXPECT_EQ(verdict_of(two_speeds, 230), Verdict::differs);
  EXPECT_EQ(verdict_of(two_speeds, 55), Verdict::differs);
}

TEST(Compare, ShowsTheTailAndTheDistanceWithoutGatingOnThem) {
  results::Series tailed = series_at(8, {100});
  tailed.launches[0].add(300e-6, 50);
  const Comparison comparison =
      compare(run_on("mpi", {tailed}), run_on("sim", {series_at(8, {100})}));
  EXPECT_EQ(comparison.verdict, Verdict::holds);
  EXPECT_NEAR(comparison.pairs[0].p99_ratio.value_or(0), 0.34, 0.01);
  EXPECT_NEAR(comparison.pairs[0].distance.value_or(0), std::log(3) * 50 / 1051, 0.003);
}

TEST(Compare, AnAverageHasNoTail) {
  results::Series average = series_at(8, {100});
  average.averages_only = true;
  const Pair pair =
      compare(run_on("import", {average}), run_on("sim", {series_at(8, {100})})).pairs[0];
  EXPECT_FALSE(pair.p99_ratio || pair.distance);
}

TEST(Compare, OneWrongSeriesIsEnoughAndIsNamed) {
  results::Result measured = run_on("mpi", {});
  results::Result simulated = run_on("sim", {});
  for (Bytes bytes = 1; bytes <= MiB; bytes *= 2) {
    measured.series.push_back(series_at(bytes, {100}));
    simulated.series.push_back(series_at(bytes, {bytes == KiB ? 150.0 : 100.0}));
  }
  const Comparison comparison = compare(measured, simulated);
  EXPECT_EQ(comparison.verdict, Verdict::differs);
  EXPECT_TRUE(contains(summary_text(comparison), "Off: ping_pong, one_way_time at 1 KiB."));
  const auto large = [](const results::Key& key) { return key.bytes > KiB; };
  EXPECT_EQ(compare(measured, simulated, {.is_judged = large}).verdict, Verdict::holds);
}

TEST(Compare, AmongHundredsOfSizesALoneOutlierIsNoiseButAStretchIsNot) {
  for (const Bytes wrong_sizes : {Bytes{1}, Bytes{20}}) {
    results::Result measured = run_on("import", {});
    results::Result simulated = run_on("sim", {});
    for (Bytes bytes = 1000; bytes < 1120; ++bytes) {
      measured.series.push_back(series_at(bytes, {bytes - 1050 < wrong_sizes ? 200.0 : 100.0}));
      simulated.series.push_back(series_at(bytes, {100}));
    }
    EXPECT_EQ(compare(measured, simulated).verdict,
              wrong_sizes == 1 ? Verdict::holds : Verdict::differs);
  }
}

TEST(Compare, NothingComparableIsNoVerdict) {
  const auto measured = run_on("mpi", {series_at(8, {1})});
  EXPECT_TRUE(
      contains(test::refusal([&] { compare(measured, run_on("sim", {series_at(16, {1})})); }),
               "nothing to compare"));
  EXPECT_TRUE(contains(test::refusal([&] { compare({}, {}); }), "nothing to compare"));
  const auto none = [](const results::Key&) { return false; };
  EXPECT_TRUE(contains(test::refusal([&] { compare(measured, measured, {.is_judged = none}); }),
                       "nothing to judge"));
}

TEST(Compare, RepeatsTheMeasurementsWarnings) {
  auto measured = run_on("emu", {series_at(8, {1})});
  measured.add_note({results::Note::Kind::warning, "", "CPU-bound"});
  EXPECT_TRUE(contains(summary_text(compare(measured, measured)), "Warning: CPU-bound"));
}

TEST(Compare, APartialSimulationDoesNotHold) {
  auto simulated = run_on("sim", {series_at(8, {1})});
  simulated.failure = "deadlock";
  EXPECT_EQ(compare(run_on("mpi", {series_at(8, {1})}), simulated).verdict, Verdict::inconclusive);
}

TEST(Compare, OverheadsJudgeATwinOnlyIfNothingElseCanButAlwaysARealRun) {
  const auto measured = run_on("mpi", {series_at(8, {10}), series_at(8, {1}, "gap")});
  const std::vector other{series_at(8, {10}), series_at(8, {2}, "gap")};
  EXPECT_EQ(compare(measured, run_on("sim", other)).verdict, Verdict::holds);
  EXPECT_EQ(compare(measured, run_on("sim", {other[1]})).verdict, Verdict::differs);
  EXPECT_EQ(compare(measured, run_on("mpi", other)).verdict, Verdict::differs);
}

TEST(Compare, AnUnknownLevelMeetsOffNode) {
  const auto simulated = run_on("sim", {series_at(8, {1}, "one_way_time", "on_node"),
                                        series_at(8, {10}, "one_way_time", "off_node")});
  EXPECT_EQ(compare(run_on("import", {series_at(8, {10})}), simulated).verdict, Verdict::holds);
  const Comparison one_sided = compare(simulated, run_on("sim", {simulated.series[1]}));
  ASSERT_EQ(one_sided.unmatched.size(), 1);
  EXPECT_EQ(one_sided.unmatched[0].key.level, "on_node");
}

TEST(Compare, NamesWhatWasFittedAndWhatNeverSeen) {
  const std::vector series{series_at(8, {1}), series_at(KiB, {2})};
  const auto small = [](const results::Key& key) { return key.bytes == 8; };
  const std::string text =
      summary_text(compare(run_on("mpi", series), run_on("sim", series), {.was_fitted = small}));
  EXPECT_TRUE(contains(
      text, "fitted on (1 series, median error 0.0%, worst 0.0%): ping_pong, one_way_time at 8 B"));
  EXPECT_TRUE(contains(text,
                       "Never seen by the twin (1 series, median error 0.0%, worst 0.0%): "
                       "ping_pong, one_way_time at 1 KiB"));
}

TEST(Compare, RunsOfOneNoisyClusterRarelyDifferAndASlowedOneMostlyDoes) {
  Random random(1);
  const auto run = [&random](double median) {
    std::vector<double> launches(5);
    for (double& launch : launches) launch = median * std::exp(0.3 * (random.uniform() - 0.5));
    return run_on("mpi", {series_at(8, launches)});
  };
  int false_alarms = 0;
  int detected = 0;
  for (int trial = 0; trial < 100; ++trial) {
    false_alarms += compare(run(100), run(100)).verdict == Verdict::differs ? 1 : 0;
    detected += compare(run(100), run(160)).verdict == Verdict::differs ? 1 : 0;
  }
  EXPECT_LE(false_alarms, 2);
  EXPECT_GE(detected, 95);
}

}  // namespace
}  // namespace mpitwin::compare
