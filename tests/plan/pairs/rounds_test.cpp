#include "mpitwin/plan/pairs/rounds.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"

namespace mpitwin::plan {
namespace {

std::vector<int> shuffled_ranks(int ranks) {
  std::vector<int> order(at(ranks));
  std::iota(order.begin(), order.end(), 0);
  Random(at(ranks)).shuffle(order);
  return order;
}

/// Also checks that each round is full and disjoint, and that no pair meets twice.
std::set<Meeting> all_meetings(const PairRounds& rounds, int ranks) {
  std::set<Meeting> met;
  for (int round = 0; round < rounds.count(); ++round) {
    std::set<int> busy;
    for (const Meeting pair : rounds.meetings(round)) {
      EXPECT_TRUE(met.insert(pair).second);
      EXPECT_EQ(rounds.partner(round, pair.second), pair.first);
      busy.insert({pair.first, pair.second});
    }
    EXPECT_EQ(count_of(busy), ranks - ranks % 2);
  }
  return met;
}

TEST(PairRounds, EveryPairMeetsOnceInTheFewestRounds) {
  EXPECT_EQ(PairRounds({0}).count(), 0);
  for (int ranks = 2; ranks <= 70; ++ranks) {
    const PairRounds rounds(shuffled_ranks(ranks));
    EXPECT_EQ(rounds.count(), ranks % 2 == 0 ? ranks - 1 : ranks);
    EXPECT_EQ(count_of(all_meetings(rounds, ranks)), ranks * (ranks - 1) / 2);
  }
}

TEST(PairRounds, EverySampleJoinsAllNeighboursAndSoCrossesEveryUplink) {
  for (int ranks = 2; ranks <= 70; ++ranks) {
    for (const int wanted : {2, 5}) {
      const std::vector<int> order = shuffled_ranks(ranks);
      PairRounds rounds(order);
      const int all = rounds.count();
      rounds.sample(wanted, 3);
      EXPECT_EQ(rounds.count(), std::min(wanted, all));
      const std::set<Meeting> met = all_meetings(rounds, ranks);
      for (std::size_t i = 1; i < order.size(); ++i) {
        EXPECT_TRUE(
            met.contains({std::min(order[i - 1], order[i]), std::max(order[i - 1], order[i])}));
      }
    }
  }
}

TEST(PairRounds, TheSeedChoosesTheSample) {
  const auto sampled = [](std::uint64_t seed) {
    PairRounds rounds(shuffled_ranks(40));
    rounds.sample(6, seed);
    return all_meetings(rounds, 40);
  };
  EXPECT_EQ(sampled(1), sampled(1));
  EXPECT_NE(sampled(1), sampled(2));
}

}  // namespace
}  // namespace mpitwin::plan
