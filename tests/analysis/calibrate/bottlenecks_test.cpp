#include "mpitwin/analysis/calibrate/links/bottlenecks.hpp"

#include <gtest/gtest.h>

#include "mpitwin/analysis/calibrate/links/links.hpp"
#include "mpitwin/analysis/loads/link_loads.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "support/files.hpp"

namespace mpitwin::calibrate {
namespace {

/// Of three racks of four hosts. A flow alone gets 1.
std::vector<Capacity> uplinks_after(const std::vector<std::vector<Trial::Flow>>& tests) {
  const topology::Topology tree = topology::racks(3, 4);
  std::vector<int> suspects(tree.links().size(), topology::none);
  for (int rack = 0; rack < 3; ++rack) suspects[at(tree.switch_at(rack + 1).uplinks[0])] = rack;
  const auto trials =
      transformed(tests, [](const auto& flows) { return Trial{.flows = flows, .alone = 1}; });
  return find_bottlenecks(tree, trials, suspects, std::vector<Suspect>(3)).capacities;
}

TEST(Bottlenecks, FlowsThatKeptUpGiveOnlyABound) {
  const Capacity first = uplinks_after({{{0, 4, 1}, {1, 5, 0.97}, {2, 8, 1}}, {{0, 4, 0.85}}})[0];
  EXPECT_DOUBLE_EQ(first.carried, 2.97);
  EXPECT_FALSE(first.was_full);
}

TEST(Bottlenecks, ASlowSenderIsNoFullUplink) {
  for (const Capacity& each : uplinks_after({{{0, 4, 1}, {1, 5, 0.3}, {2, 8, 1}, {3, 9, 1}}}))
    EXPECT_FALSE(each.was_full);
}

TEST(Bottlenecks, ANarrowUplinkOfTheReceiversIsNotTheSenders) {
  const auto found = uplinks_after({{{0, 4, 0.5}, {1, 5, 0.5}, {2, 8, 1}}});
  EXPECT_FALSE(found[0].was_full);
  EXPECT_TRUE(found[1].was_full);
  EXPECT_DOUBLE_EQ(found[1].carried, 1);
  EXPECT_FALSE(found[2].was_full);
}

TEST(Bottlenecks, AnUplinkThatHoldsAllBackIsFull) {
  const auto found =
      uplinks_after({{{0, 4, 0.5}, {1, 5, 0.5}, {2, 8, 0.5}, {3, 9, 0.5}}, {{4, 8, 1}, {5, 9, 1}}});
  EXPECT_TRUE(found[0].was_full);
  EXPECT_DOUBLE_EQ(found[0].carried, 2);
  EXPECT_FALSE(found[1].was_full || found[2].was_full);
}

TEST(FitFabric, CollisionsOffTheAssumedRoutesLeaveABoundAndStaticRouting) {
  topology::Topology fat = topology::fat_tree({{4, 1, 1}, {4, 4, 1}});
  constexpr double rate = 1e9;
  Evidence evidence;
  evidence.trials = {{"cable", "uplink1", {{0, 4, rate}, {1, 8, rate}, {2, 12, rate}}, rate},
                     {"permutation1", "leaf", {{0, 4, rate / 2}, {1, 9, rate / 2}}, rate},
                     {"permutation2", "leaf", {{0, 6, rate}, {1, 11, rate}}, rate}};
  std::vector<std::string> notes;
  const auto unmeasured =
      fit_links(fat, {{0, 1, {2e-6, rate}}, {0, 4, {2.4e-6, rate}}}, evidence, {}, notes);
  EXPECT_TRUE(test::contains(join(notes, "\n"), "static: flows collide, but not where"));
  EXPECT_FALSE(topology::is_adaptive(fat));
  const topology::LinkId uplink = fat.route(0, 4)[1].link;
  EXPECT_DOUBLE_EQ(fat.link(uplink).bandwidth, rate) << "three flows took three cables";
  EXPECT_NEAR(fat.link(uplink).latency, 0.2e-6, 1e-9);
  EXPECT_TRUE(unmeasured.bandwidths.contains(uplink));
}

TEST(FitFabric, TellsATorussHopFromItsEnds) {
  topology::Topology ring = topology::torus({8, 8});
  std::vector<std::string> notes;
  const auto unmeasured =
      fit_links(ring, {{0, 1, {1.6e-6, 1e9}}, {0, 3, {1.8e-6, 1e9}}}, {}, {}, notes);
  EXPECT_NEAR(ring.latency(ring.route(0, 4)), 0.4e-6, 1e-9);
  EXPECT_FALSE(unmeasured.latencies.contains(ring.route(0, 1)[0].link));
  EXPECT_TRUE(unmeasured.latencies.contains(ring.route(0, 8)[0].link));
}

TEST(LinkLoads, AnAlltoallLoadsAnUplinkWithInsideTimesOutside) {
  const topology::Topology tree = topology::racks(3, 2);
  for (const char* pattern : {"linear_alltoall", "alltoall"}) {
    const auto all = loads::link_loads(tree, {0, 1, 2, 3, 4, 5}, pattern, MiB);
    ASSERT_EQ(all.size(), 18U);
    EXPECT_EQ(all.front().bytes, 2.0 * 4 * MiB);
    EXPECT_TRUE(tree.link(all.front().lane.link).name.ends_with("uplink"));
    EXPECT_EQ(all.back().bytes, 5.0 * MiB);
  }
}

}  // namespace
}  // namespace mpitwin::calibrate
