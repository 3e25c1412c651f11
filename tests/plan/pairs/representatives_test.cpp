#include "mpitwin/plan/pairs/representatives.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "mpitwin/topology/generate.hpp"
#include "support/planted_tree.hpp"

namespace mpitwin::plan {
namespace {

std::vector<topology::HostId> one_rank_a_host(const topology::Topology& platform) {
  std::vector<topology::HostId> hosts(platform.hosts().size());
  std::iota(hosts.begin(), hosts.end(), 0);
  return hosts;
}

void expect_a_class_for_every_pair(const topology::Topology& platform,
                                   const std::vector<topology::HostId>& hosts) {
  const PairChoice choice = choose_pairs(platform, hosts, 3, 1);
  const topology::Hierarchy hierarchy(platform);
  const auto is_in = [&](const PairClass& each, topology::HostId a, topology::HostId b) {
    return each.level == (a == b ? "on_node"
                                 : platform.switch_at(hierarchy.lowest_common_switch(a, b)).name) &&
           topology::difference(each.kind, topology::kind_of_route(platform, a, b)) <=
               choice.tolerance;
  };
  for (std::size_t a = 0; a < hosts.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b)
      ASSERT_TRUE(std::ranges::any_of(
          choice.classes, [&](const auto& each) { return is_in(each, hosts[a], hosts[b]); }));
  }
  std::set<std::pair<int, int>> distinct;
  for (const ChosenPair& pair : choice.pairs) {
    EXPECT_NE(pair.rank_a, pair.rank_b);
    EXPECT_TRUE(distinct.insert(std::minmax(pair.rank_a, pair.rank_b)).second);
    EXPECT_TRUE(
        is_in(choice.classes[at(pair.pair_class)], hosts[at(pair.rank_a)], hosts[at(pair.rank_b)]));
  }
}

TEST(Representatives, EveryPairOfAnyJobHasAClass) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const topology::Topology tree = test::planted_tree(random, {.equal_distances = false});
    std::vector<topology::HostId> hosts(2 + random.below(30));
    for (topology::HostId& host : hosts) host = static_cast<int>(random.below(tree.hosts().size()));
    expect_a_class_for_every_pair(tree, hosts);
  }
  for (const auto& shape : {topology::torus({4, 5}), topology::dragonfly({2, 2, 3, 2})})
    expect_a_class_for_every_pair(shape, one_rank_a_host(shape));
}

TEST(Representatives, LikeRacksNeedOnePairASwitchAndSpotChecksMoveOn) {
  const topology::Topology racks = topology::racks(8, 8);
  const PairChoice choice = choose_pairs(racks, one_rank_a_host(racks), 3, 1);
  EXPECT_EQ(choice.classes.size(), 9U);
  EXPECT_EQ(choice.pairs.size(), 36U);
  std::set<int> racks_crossed;
  for (const ChosenPair& pair : choice.pairs) {
    if (choice.classes[at(pair.pair_class)].level == "core")
      racks_crossed.insert({pair.rank_a / 8, pair.rank_b / 8});
  }
  EXPECT_EQ(racks_crossed.size(), 8U);
}

TEST(Representatives, LinksThatAllDifferWidenTheTolerance) {
  topology::Topology flat = topology::flat(200);
  Random random(1);
  for (int link = 0; link < 200; ++link) {
    flat.link(link).latency *= 1 + random.uniform();
    flat.link(link).bandwidth *= 1 + random.uniform();
  }
  const PairChoice choice = choose_pairs(flat, one_rank_a_host(flat), 0, 1);
  EXPECT_LE(choice.classes.size(), 400U);
  EXPECT_GT(choice.tolerance, finest_tolerance);
}

TEST(Representatives, ParallelRoundsShareNoLink) {
  const topology::Topology racks = topology::racks(6, 4);
  const std::vector<topology::HostId> hosts = one_rank_a_host(racks);
  const std::vector<ChosenPair> pairs = choose_pairs(racks, hosts, 5, 1).pairs;
  const auto rounds = rounds_without_sharing(racks, hosts, pairs);
  std::multiset<int> scheduled;
  for (const std::vector<int>& round : rounds) {
    std::set<topology::LinkId> links;
    for (const int position : round) {
      scheduled.insert(position);
      for (const topology::Hop hop :
           racks.route(pairs[at(position)].rank_a, pairs[at(position)].rank_b))
        EXPECT_TRUE(links.insert(hop.link).second);
    }
  }
  for (int position = 0; position < count_of(pairs); ++position)
    EXPECT_EQ(scheduled.count(position), 1U);
  EXPECT_LT(rounds.size(), pairs.size() / 3);
}

TEST(Representatives, HostsThatTheTopologyLacksGetASwitch) {
  const topology::Topology racks = topology::racks(2, 2);
  const MappedJob job = map_hosts({"node-3.site.org", "login"}, &racks);
  EXPECT_EQ(job.hosts, (std::vector{3, 4}));
  EXPECT_EQ(job.unlisted, std::vector<std::string>{"login"});
  EXPECT_EQ(map_hosts({"a", "b"}, &racks).platform.switches().size(), 1U);
  EXPECT_EQ(map_hosts({"a", "b"}, nullptr).platform.route(0, 1).size(), 2U);
}

}  // namespace
}  // namespace mpitwin::plan
