#include "mpitwin/plan/splits.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"
#include "support/files.hpp"

namespace mpitwin::plan {
namespace {

std::vector<int> first_numbers(int count) {
  std::vector<int> numbers(at(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<int> members_in_order(const RankGroups& groups) {
  std::vector<int> all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  std::ranges::sort(all);
  return all;
}

/// One to five ranks on each node, in no order.
std::vector<int> uneven_nodes(int nodes, std::uint64_t seed) {
  Random random(seed);
  std::vector<int> node_of_rank;
  for (int node = 0; node < nodes; ++node)
    node_of_rank.insert(node_of_rank.end(), 1 + random.below(5), node);
  random.shuffle(node_of_rank);
  return node_of_rank;
}

int any_between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

TEST(RandomGroups, AreBalancedAndHoldEveryRankOnce) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const int ranks = any_between(1, 200);
    const int count = any_between(1, ranks);
    const RankGroups groups = random_groups(ranks, count, seed);
    RC_ASSERT(count_of(groups) == count);
    RC_ASSERT(members_in_order(groups) == first_numbers(ranks));
    for (const auto& group : groups) {
      RC_ASSERT(count_of(group) == ranks / count || count_of(group) == ranks / count + 1);
    }
  }));
}

TEST(RandomGroups, FollowTheSeed) {
  EXPECT_EQ(random_groups(40, 3, 7), random_groups(40, 3, 7));
  EXPECT_NE(random_groups(40, 3, 7), random_groups(40, 3, 8));
}

TEST(RandomGroups, NeedARankEach) {
  EXPECT_TRUE(test::contains(test::refusal([] { random_groups(3, 5, 1); }), "at least 5 ranks"));
  EXPECT_TRUE(test::contains(test::refusal([] { random_groups(3, 0, 1); }), "at least one group"));
}

TEST(NodeSlices, TakeTheIthRankOfEveryNode) {
  EXPECT_EQ(node_slices({0, 0, 1, 0, 2, 2}), (RankGroups{{0, 2, 4}, {1, 5}, {3}}));
}

TEST(NodeSlices, NeverHoldTwoRanksOfANode) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const int nodes = any_between(1, 40);
    const std::vector<int> node_of_rank = uneven_nodes(nodes, seed);
    const RankGroups slices = node_slices(node_of_rank);
    RC_ASSERT(members_in_order(slices) == first_numbers(count_of(node_of_rank)));
    RC_ASSERT(count_of(slices.front()) == nodes);
    for (const auto& slice : slices) {
      std::set<int> seen;
      for (const int rank : slice) RC_ASSERT(seen.insert(node_of_rank[at(rank)]).second);
    }
  }));
}

void check_group(const CongestionSplit& split, int part, const std::vector<int>& node_of_rank) {
  const NodeGroup& group =
      part == CongestionSplit::victim ? split.victims : split.congestors[at(part)];
  RC_ASSERT(count_of(group.nodes) >= 2);
  for (int slice = 0; slice < count_of(group.slices); ++slice) {
    std::set<int> seen;
    for (const int rank : group.slices[at(slice)]) {
      RC_ASSERT(split.group_of_rank[at(rank)] == part);
      RC_ASSERT(split.slice_of_rank[at(rank)] == slice);
      RC_ASSERT(std::ranges::count(group.nodes, node_of_rank[at(rank)]) == 1);
      RC_ASSERT(seen.insert(node_of_rank[at(rank)]).second);
    }
  }
}

CongestionSplitOptions any_split_options(std::uint64_t seed) {
  return {any_between(1, 6), any_between(10, 99) / 100.0,
          static_cast<VictimPlacement>(any_between(0, 2)), seed};
}

TEST(CongestionSplit, GivesEveryRankOnePartAndDividesNoNode) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const CongestionSplitOptions options = any_split_options(seed);
    const int nodes = minimum_nodes(options) + any_between(0, 40);
    const std::vector<int> node_of_rank = uneven_nodes(nodes, seed);
    const CongestionSplit split = congestion_split(node_of_rank, options);

    RankGroups all_slices = split.victims.slices;
    RankGroups all_nodes{split.victims.nodes};
    check_group(split, CongestionSplit::victim, node_of_rank);
    const int congesting = nodes - count_of(split.victims.nodes);
    RC_ASSERT(count_of(split.congestors) == options.congestor_groups);
    for (int part = 0; part < options.congestor_groups; ++part) {
      const NodeGroup& group = split.congestors[at(part)];
      check_group(split, part, node_of_rank);
      const int surplus = count_of(group.nodes) - congesting / options.congestor_groups;
      RC_ASSERT(surplus == 0 || surplus == 1);
      all_slices.insert(all_slices.end(), group.slices.begin(), group.slices.end());
      all_nodes.push_back(group.nodes);
    }
    const int percent = static_cast<int>(std::lround(options.congestor_share * 100));
    RC_ASSERT(congesting == std::min(percent * nodes / 100, nodes - 2));
    RC_ASSERT(members_in_order(all_slices) == first_numbers(count_of(node_of_rank)));
    RC_ASSERT(members_in_order(all_nodes) == first_numbers(nodes));
  }));
}

TEST(CongestionSplit, RefusesTooFewNodesAndNamesTheMinimum) {
  EXPECT_EQ(minimum_nodes({}), 10);
  EXPECT_EQ(minimum_nodes({.congestor_groups = 1}), 4);
  EXPECT_EQ(minimum_nodes({.congestor_groups = 1, .congestor_share = 0.25}), 8);
  EXPECT_EQ(minimum_nodes({.congestor_groups = 0}), 2);
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const CongestionSplitOptions options = any_split_options(seed);
    const int minimum = minimum_nodes(options);
    const std::vector<int> too_few = uneven_nodes(any_between(0, minimum - 1), seed);
    const std::string message = test::refusal([&] { congestion_split(too_few, options); });
    RC_ASSERT(message.starts_with("at least " + std::to_string(minimum) + " nodes"));
  }));
  EXPECT_TRUE(
      test::contains(test::refusal([] { minimum_nodes({.congestor_share = 0}); }), "no nodes"));
}

TEST(CongestionSplit, PlacesTheVictims) {
  const auto parts = [](VictimPlacement placement, std::uint64_t seed = 1) {
    return congestion_split(first_numbers(12), {2, 0.75, placement, seed}).group_of_rank;
  };
  EXPECT_EQ(parts(VictimPlacement::contiguous),
            (std::vector{-1, -1, -1, 0, 0, 0, 0, 0, 1, 1, 1, 1}));
  EXPECT_EQ(parts(VictimPlacement::interleaved),
            (std::vector{-1, 0, 1, 0, -1, 1, 0, 1, -1, 0, 1, 0}));
  EXPECT_EQ(parts(VictimPlacement::random, 5), parts(VictimPlacement::random, 5));
  EXPECT_NE(parts(VictimPlacement::random, 5), parts(VictimPlacement::random, 6));
}

TEST(CongestionSplit, CanLeaveOutEitherSide) {
  EXPECT_EQ(congestion_split(first_numbers(3), {.congestor_groups = 0}).victims.nodes,
            first_numbers(3));
  EXPECT_TRUE(congestion_split(first_numbers(8), {.congestor_share = 1}).victims.nodes.empty());
}

TEST(RandomRing, IsOneCycleOnWhichNeighboursAgree) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const int members = any_between(2, 40);
    const int ring = any_between(0, 30);
    int member = 0;
    for (int step = 1; step <= members; ++step) {
      const RingPlace here = place_in_random_ring(member, members, seed, ring);
      const RingPlace next = place_in_random_ring(here.neighbours.front(), members, seed, ring);
      RC_ASSERT(count_of(here.neighbours) == std::min(members - 1, 2));
      RC_ASSERT(next.neighbours.back() == member);
      RC_ASSERT(next.position == (here.position + 1) % members);
      member = here.neighbours.front();
      RC_ASSERT((member == 0) == (step == members));
    }
  }));
  EXPECT_NE(place_in_random_ring(0, 100, 1, 0).neighbours,
            place_in_random_ring(0, 100, 1, 1).neighbours);
  EXPECT_TRUE(place_in_natural_ring(0, 1).neighbours.empty());
}

}  // namespace
}  // namespace mpitwin::plan
