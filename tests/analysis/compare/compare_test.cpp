#include "mpitwin/analysis/compare/compare.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "mpitwin/analysis/compare/control.hpp"
#include "mpitwin/analysis/compare/judge.hpp"
#include "mpitwin/analysis/compare/summary.hpp"
#include "mpitwin/base/random.hpp"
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
      .pairs.at(0)
      .verdict;
}

TEST(Compare, GatesOnTheRatioOfMedians) {
  EXPECT_EQ(verdict_of({100}, 108), Verdict::holds);
  EXPECT_EQ(verdict_of({100}, 92), Verdict::holds);
  EXPECT_EQ(verdict_of({100}, 113), Verdict::differs);
  EXPECT_EQ(verdict_of({100}, 87), Verdict::differs);
  EXPECT_EQ(verdict_of({100}, 108, 0.05), Verdict::differs);
}

TEST(Compare, ASeriesDiffersOnlyBeyondItsLaunchesAndHoldsOnlyWithinTheTolerance) {
  EXPECT_EQ(verdict_of({94, 100, 106}, 109), Verdict::holds);
  EXPECT_EQ(verdict_of({94, 100, 106}, 114), Verdict::inconclusive);
  EXPECT_EQ(verdict_of({94, 100, 106}, 118), Verdict::differs);
  EXPECT_EQ(verdict_of({94, 100, 106}, 86), Verdict::inconclusive);
  EXPECT_EQ(verdict_of({94, 100, 106}, 83), Verdict::differs);
  EXPECT_EQ(verdict_of({100, 100, 115}, 100), Verdict::inconclusive);
  EXPECT_EQ(verdict_of({87, 100, 100}, 100), Verdict::inconclusive);
  EXPECT_EQ(verdict_of({70, 100, 140}, 100), Verdict::inconclusive);
  EXPECT_EQ(verdict_of({70, 100, 140}, 300), Verdict::differs);
  EXPECT_EQ(verdict_of({70, 100, 900}, 10), Verdict::differs);
}

TEST(Compare, OneOutlyingLaunchInFiveHidesNothingAndSpoilsNothing) {
  const auto before = run_on("import", {series_at(8, {100, 100, 102, 98, 101})});
  const auto after = run_on("import", {series_at(8, {160, 160, 163, 157, 480})});
  EXPECT_EQ(compare(before, after).verdict, Verdict::differs);
  EXPECT_EQ(compare(after, before).verdict, Verdict::differs);
  EXPECT_EQ(verdict_of({100, 100, 102, 98, 300}, 100), Verdict::holds);
  EXPECT_EQ(verdict_of({100, 100, 102, 300, 300}, 100), Verdict::inconclusive);
}

TEST(Compare, FewScatteredSamplesDecideNothing) {
  results::Series scattered = series_at(8, {});
  scattered.launches.emplace_back(std::vector{50e-6, 80e-6, 100e-6, 125e-6, 200e-6});
  for (const double other : {65, 100, 150}) {
    EXPECT_EQ(judge(scattered, series_at(8, {other}), {}).verdict, Verdict::inconclusive);
  }
}

TEST(Compare, TheSecondSidesLaunchesCountAsTheFirsts) {
  const results::Series noisy = series_at(8, {70, 100, 140});
  for (const double steady : {75, 100, 135}) {
    EXPECT_EQ(judge(series_at(8, {steady}), noisy, {}).verdict, Verdict::inconclusive) << steady;
  }
  EXPECT_EQ(judge(noisy, noisy, {}).verdict, Verdict::holds);
}

TEST(Compare, MostlyNoisySeriesDoNotHoldAndTheTallyCountsThem) {
  const std::vector<double> noisy{70, 100, 140};
  const Comparison comparison =
      compare(run_on("mpi", {series_at(1, {100}), series_at(2, noisy), series_at(3, noisy)}),
              run_on("sim", {series_at(1, {101}), series_at(2, {95}), series_at(3, {115})}));
  EXPECT_EQ(comparison.doubt, Doubt::few_hold);
  EXPECT_EQ(comparison.tally().within_ten_percent, 2);
  EXPECT_NEAR(comparison.tally().median_error, 0.05, 0.01);
}

TEST(Compare, ATailNeedsItsSamples) {
  results::Series tailed = series_at(8, {});
  tailed.launches.emplace_back().add(100e-6, 60);
  tailed.launches[0].add(300e-6, 30);
  const Pair pair = judge(tailed, series_at(8, {100}), {.strict = true});
  EXPECT_FALSE(pair.p99_ratio);
  EXPECT_TRUE(pair.tail_differs);
}

TEST(Compare, ANoisySeriesThatIsFarOffKeepsTheRestFromHolding) {
  const auto with_third = [](double median, bool strict) {
    return compare(
        run_on("mpi", {series_at(1, {1}), series_at(2, {1}), series_at(3, {70, 100, 300})}),
        run_on("sim", {series_at(1, {1}), series_at(2, {1}), series_at(3, {median})}),
        {.strict = strict});
  };
  EXPECT_EQ(with_third(115, false).verdict, Verdict::holds);
  EXPECT_EQ(with_third(115, true).verdict, Verdict::inconclusive);
  EXPECT_EQ(with_third(130, false).verdict, Verdict::inconclusive);
  EXPECT_TRUE(contains(headline(with_third(200, false)), "far off (worst 2.0 times too slow)"));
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

TEST(Compare, TailsCountOnlyIfStrict) {
  results::Series tailed = series_at(8, {100});
  tailed.launches[0].add(300e-6, 50);
  const auto twin = run_on("sim", {series_at(8, {100}), series_at(8, {1}, "impact_p99")});
  for (const auto& measured :
       {run_on("mpi", {tailed}),
        run_on("mpi", {series_at(8, {100}), series_at(8, {5}, "impact_p99")})}) {
    EXPECT_EQ(compare(measured, twin).verdict, Verdict::holds);
    EXPECT_EQ(compare(measured, twin, {.strict = true}).verdict, Verdict::differs);
  }
  EXPECT_EQ(compare(run_on("mpi", {series_at(8, {103})}), twin, {.strict = true}).verdict,
            Verdict::holds);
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
  EXPECT_TRUE(contains(summary_text(comparison),
                       "Holds: ping_pong, one_way_time at 1 B to 512 B and 2 KiB to 1 MiB."));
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

TEST(Compare, NeighboursDoNotCoverASizeThatIsFarOff) {
  for (const double factor : {100.0, 4.0, 0.01}) {
    results::Result measured = run_on("import", {});
    results::Result simulated = run_on("sim", {});
    for (Bytes bytes = 1000; bytes < 1120; ++bytes) {
      measured.series.push_back(series_at(bytes, {bytes % 40 == 5 ? 100 * factor : 101}));
      simulated.series.push_back(series_at(bytes, {100}));
    }
    EXPECT_EQ(compare(measured, simulated).tally().differing, 3) << factor;
  }
}

TEST(Compare, NeighboursStandInOnlyForMissingLaunchesAndOnlyIfTheyAgree) {
  const auto curve_of = [](const std::function<results::Series(Bytes)>& measured) {
    std::vector<Pair> curve;
    for (Bytes bytes = 0; bytes < 100; ++bytes) {
      curve.push_back(judge(measured(bytes), series_at(bytes, {100}), {}));
    }
    judge_with_neighbours(curve, 0.1);
    return curve;
  };
  const auto two_launches = [](Bytes bytes) {
    return series_at(bytes, std::vector(2, bytes == 50 ? 200.0 : 101.0));
  };
  EXPECT_EQ(curve_of(two_launches)[50].verdict, Verdict::differs);
  const auto scattered = [](Bytes bytes) {
    return series_at(bytes, {80.0 + 21 * static_cast<double>(bytes % 3)});
  };
  EXPECT_EQ(curve_of(scattered)[49].verdict, Verdict::inconclusive);
  const auto one_noisy = [](Bytes bytes) {
    results::Series series = series_at(bytes, {101});
    if (bytes == 50) series.launches = {stats::Histogram(std::vector{100e-6, 150e-6, 200e-6})};
    return series;
  };
  EXPECT_EQ(curve_of(one_noisy)[50].verdict, Verdict::inconclusive);
}

TEST(Compare, OtherUnitsAreNotComparedAndEmptyCollectivesNotJudged) {
  results::Series rate = series_at(8, {1});
  rate.unit = "B/s";
  results::Series empty = series_at(0, {1});
  empty.key = {"collective", "broadcast", "", 2, 0, "completion_time"};
  const Comparison comparison =
      compare(run_on("mpi", {rate, empty, series_at(16, {1})}),
              run_on("sim", {series_at(8, {1}), empty, series_at(16, {1})}));
  EXPECT_EQ(comparison.missed(), 1);
  EXPECT_EQ(comparison.tally().count(), 1);
}

TEST(Compare, SeriesThatWereNotComparedDoNotHold) {
  results::Result measured = run_on("mpi", {});
  for (Bytes bytes = 1; bytes <= 120; ++bytes) measured.series.push_back(series_at(bytes, {1}));
  const auto with_first = [&measured](int count) {
    return compare(measured,
                   run_on("sim", {measured.series.begin(), measured.series.begin() + count}));
  };
  EXPECT_EQ(headline(with_first(1)),
            "The comparison is inconclusive: only 1 of 120 series could be compared.");
  EXPECT_EQ(with_first(59).verdict, Verdict::inconclusive);
  EXPECT_TRUE(contains(headline(with_first(60)), "60 more could not be compared"));
  const auto first = [](const results::Key& key) { return key.bytes == 1; };
  EXPECT_EQ(compare(measured, run_on("sim", {measured.series[0]}), {.is_judged = first}).verdict,
            Verdict::holds);
}

TEST(Compare, SeriesOfDifferentLoopsAreNotAlike) {
  results::Series osu = series_at(8, {1});
  osu.loop = "osu";
  const auto common_start = run_on("sim", {series_at(8, {1})});
  EXPECT_TRUE(contains(test::refusal([&] { compare(run_on("import", {osu}), common_start); }),
                       "in the loop of osu and the other from a common start"));
}

TEST(Compare, LargeErrorsAreFactorsAndTheLargestFactorIsTheWorst) {
  const std::string text = summary_text(
      compare(run_on("mpi", {series_at(1, {18}), series_at(2, {1}), series_at(3, {1})}),
              run_on("sim", {series_at(1, {1}), series_at(2, {3}), series_at(3, {1})})));
  EXPECT_TRUE(contains(text, "median error a factor of 3.0, worst 18 times too fast"));
}

TEST(Compare, WhatTheControlRunShowsToBeTheCpusIsListedAndNotJudged) {
  auto measured = run_on("emu", {series_at(8, {100}), series_at(MiB, {1000})});
  const auto twin = run_on("sim", {series_at(8, {20}), series_at(MiB, {1000})});
  const auto with_control = [&](double small, double large) {
    measured.tables.clear();
    store_control(measured, run_on("emu", {series_at(8, {small}), series_at(MiB, {large})}));
    return compare(measured, twin);
  };
  EXPECT_EQ(with_control(48, 50).verdict, Verdict::differs);
  EXPECT_EQ(with_control(90, 900).verdict, Verdict::inconclusive);
  const Comparison bound = with_control(52, 50);
  EXPECT_EQ(bound.verdict, Verdict::holds);
  EXPECT_TRUE(contains(summary_text(bound),
                       "shared CPUs, and not judged: ping_pong, one_way_time at 8 B."));
  EXPECT_EQ(compare(measured, run_on("emu", twin.series)).verdict, Verdict::differs);
  measured.provenance.backend = "mpi";
  EXPECT_EQ(compare(measured, twin).verdict, Verdict::differs);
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
  const auto measured = run_on("mpi", {series_at(8, {1}), series_at(KiB, {2})});
  auto simulated = run_on("sim", measured.series);
  simulated.series[0].grounds = {results::Basis::fitted};
  simulated.series[1].grounds = {results::Basis::extrapolated, "size", 0.25};
  const Comparison comparison = compare(measured, simulated);
  EXPECT_TRUE(contains(to_csv(csv_rows(comparison)), ",holds,yes,no,extrapolated,0.25\n"));
  EXPECT_FALSE(contains(headline(comparison), "no prediction"));
  const auto small = [](const results::Key& key) { return key.bytes == 8; };
  EXPECT_TRUE(headline(compare(measured, simulated, {.is_judged = small}))
                  .ends_with("so no prediction was tested."));
  const std::string text = summary_text(comparison);
  EXPECT_TRUE(contains(
      text, "fitted on (1 series, median error 0.0%, worst 0.0%): ping_pong, one_way_time at 8 B"));
  EXPECT_TRUE(contains(text,
                       "Never seen by the twin (1 series, median error 0.0%, worst 0.0%): "
                       "ping_pong, one_way_time at 1 KiB"));
}

/// Three to nine launches of three sizes. Launches scatter by a few per cent, and one in ten is an
/// outlier: up to five times as slow or, more rarely, twice as fast.
results::Result noisy_run(Random& random, int launches, double median) {
  results::Result run = run_on("mpi", {series_at(1, {}), series_at(2, {}), series_at(3, {})});
  const auto noise = [&random](double reach) {
    return std::exp(reach * (random.uniform() - random.uniform()));
  };
  for (int launch = 0; launch < launches; ++launch) {
    const double kind = random.uniform();
    const double outlier = std::pow(kind < 0.08 ? 5 : kind < 0.1 ? 0.5 : 1, random.uniform());
    const double speed = median * outlier * noise(0.06);
    for (results::Series& series : run.series) {
      stats::Histogram& samples = series.launches.emplace_back();
      for (int i = 0; i < 20; ++i) samples.add(speed * noise(0.05));
    }
  }
  return run;
}

TEST(Compare, AShiftOfThirtyPercentNeverHoldsAndEqualRunsRarelyDiffer) {
  int false_alarms = 0;
  int equal_hold = 0;
  int shifted_differ = 0;
  for (int seed = 0; seed < 1000; ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const int launches = 3 + seed % 7;
    const results::Result before = noisy_run(random, launches, 1e-4);
    const Verdict equal = compare(before, noisy_run(random, launches, 1e-4)).verdict;
    const double shift = seed % 2 == 0 ? 1.3 : 1 / 1.3;
    const Verdict shifted = compare(before, noisy_run(random, launches, shift * 1e-4)).verdict;
    ASSERT_NE(shifted, Verdict::holds) << seed;
    false_alarms += equal == Verdict::differs ? 1 : 0;
    equal_hold += equal == Verdict::holds ? 1 : 0;
    shifted_differ += shifted == Verdict::differs ? 1 : 0;
  }
  EXPECT_LT(false_alarms, 10);
  // A verdict that never decides would pass the two laws above.
  EXPECT_GT(equal_hold, 500);
  EXPECT_GT(shifted_differ, 500);
}

}  // namespace
}  // namespace mpitwin::compare
