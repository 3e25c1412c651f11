#include "mpitwin/studies/tune/choice.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/studies/tune/takeover.hpp"
#include "mpitwin/studies/tune/trials.hpp"

namespace mpitwin::tune {
namespace {

constexpr twin::Choice ring{twin::Algorithm::ring};
constexpr twin::Choice bruck{twin::Algorithm::bruck};

/// Sizes double from 1 KiB. The default takes as many seconds as it has KiB, and the ring and
/// Bruck's algorithm these shares of that.
std::vector<Cell> curve_of(const std::vector<std::pair<double, double>>& shares) {
  std::vector<Cell> cells;
  for (const auto& [of_ring, of_bruck] : shares) {
    const double time = 1 << cells.size();
    cells.push_back({8,
                     twin::Collective::allgather,
                     KiB << cells.size(),
                     {{}, time},
                     {{ring, of_ring * time}, {bruck, of_bruck * time}},
                     1.2});
    std::ranges::sort(cells.back().others, {}, &Candidate::predicted);
  }
  choose_by_prediction(cells);
  return cells;
}

std::vector<twin::Departure> departures_of(const std::vector<Cell>& cells) {
  return transformed(rules_of(cells), &Rule::departure);
}

twin::Departure departure(Bytes first, Bytes last, const twin::Choice& choice) {
  return {twin::Collective::allgather, 8, first, last, choice};
}

TEST(TunedChoice, DepartsOnlyWhereTheGainExceedsTheErrorAndEndsWithTheStudy) {
  EXPECT_EQ(
      departures_of(curve_of({{0.9, 2}, {0.8, 2}, {0.5, 0.495}, {0.5, 0.4}})),
      (std::vector{departure(2 * KiB, 8 * KiB - 1, ring), departure(8 * KiB, 8 * KiB, bruck)}));
}

TEST(TunedChoice, ARuleEndsWhereTheDefaultCatchesUpOrChanges) {
  EXPECT_EQ(departures_of(curve_of({{0.5, 3}, {2, 3}})), std::vector{departure(KiB, 1448, ring)});
  std::vector<Cell> cells = curve_of({{0.5, 3}, {0.9, 3}});
  cells[0].default_ends = 1200;
  EXPECT_EQ(departures_of(cells), std::vector{departure(KiB, 1199, ring)});
}

TEST(TunedChoice, NeverNamesAnUnsafeAlgorithm) {
  std::vector<Cell> cells = curve_of({{0.1, 0.7}});
  cells[0].others[0].is_safe = false;
  choose_by_prediction(cells);
  EXPECT_EQ(cells[0].chosen, bruck);
  EXPECT_EQ(all_trials(cells).size(), 2U);
}

TEST(TunedChoice, AMeasurementSpeaksForItsStretchUnlessAnotherContradictsIt) {
  const auto confirmed = [](Timing first, std::optional<double> last) {
    std::vector<Cell> cells = curve_of({{0.5, 3}, {0.5, 3}, {0.5, 3}});
    cells[0].usual.measured = {1};
    cells[0].others[0].measured = first;
    cells[2].usual.measured = {4};
    if (last) cells[2].others[0].measured = {*last};
    choose_by_measurement(cells);
    return transformed(cells, &Cell::gain);
  };
  EXPECT_EQ(confirmed({0.25}, {}), (std::vector{4.0, 4.0, 4.0}));
  EXPECT_EQ(confirmed({0.25}, 5), (std::vector{4.0, 1.0, 1.0}));
  EXPECT_EQ(confirmed({0.99}, {}), (std::vector{1.0, 1.0, 1.0}));
  EXPECT_EQ(confirmed({0.8, 0.9}, {}), (std::vector{1.0, 1.0, 1.0})) << "a win by chance";
}

TEST(TunedTrials, EveryRuleIsTimedWhereItBeginsAndCloseCallsAsTheBudgetAllows) {
  std::vector<Cell> cells = curve_of({{1, 9}, {0.5, 0.55}, {0.5, 0.55}, {0.5, 9}});
  const auto timed = [&cells](double budget) {
    std::vector<int> counts(cells.size());
    for (const Trial& trial : close_calls(cells, budget, 3))
      ++counts[static_cast<std::size_t>(trial.cell - cells.data())];
    return counts;
  };
  EXPECT_EQ(timed(0), (std::vector{0, 2, 0, 0}));
  EXPECT_EQ(timed(1), (std::vector{2, 3, 0, 2}));
  EXPECT_LE(predicted_cost(close_calls(cells, 0.1, 3), 3),
            0.1 * predicted_cost(all_trials(cells), 3));
}

TEST(Takeovers, FollowPrioritiesSwitchesAndTheJobsShape) {
  const auto count = [](const char* library, const Parameters& parameters, bool is_full) {
    return takeovers(library, parameters, {.has_full_hosts = is_full}).size();
  };
  EXPECT_EQ(count("Open MPI v5.0.7", {}, true), 1U);
  EXPECT_EQ(count("Open MPI v5.0.7", {}, false), 0U);
  EXPECT_EQ(count("Open MPI v5.0.7", {{"coll", "^han,ucc"}}, true), 0U);
  EXPECT_EQ(count("Open MPI v5.0.7", {{"coll_tuned_priority", "100"}}, true), 0U);
  EXPECT_EQ(count("Open MPI v4.1.4", {{"coll", "basic,libnbc"}}, false), 1U);
  EXPECT_EQ(count("Open MPI v4.1.4", {{"coll_hcoll_enable", "0"}}, false), 0U);
  EXPECT_EQ(count("Open MPI v4.1.4", {{"coll_ucc_priority", "100"}}, false), 0U);
  EXPECT_EQ(
      count("Open MPI v4.1.4", {{"coll_ucc_priority", "100"}, {"coll_ucc_enable", "1"}}, false),
      1U);
  EXPECT_EQ(count("MPICH 4.2", {{"MPIR_CVAR_BCAST_INTRA_ALGORITHM", "binomial"}}, true), 1U);
}

}  // namespace
}  // namespace mpitwin::tune
