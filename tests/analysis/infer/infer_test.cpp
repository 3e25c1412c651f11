#include "mpitwin/analysis/infer/infer.hpp"

#include <gtest/gtest.h>

#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "support/files.hpp"
#include "support/planted_tree.hpp"

namespace mpitwin::infer {
namespace {

using test::contains;

PairTimes noisy_times(const topology::Topology& tree, std::uint64_t seed = 1) {
  Random random(seed);
  return test::times_on(tree, [&] { return test::normal_noise(random, 0.05); });
}

TEST(Infer, RecoversPlantedTreesThroughNoise) {
  int recovered = 0;
  for (std::uint64_t seed = 2001; seed <= 2100; ++seed) {
    Random random(seed);
    const topology::Topology tree = test::planted_tree(random);
    recovered += test::groups_of(infer_hierarchy(noisy_times(tree, random.next())).tree) ==
                         test::groups_of(tree)
                     ? 1
                     : 0;
  }
  EXPECT_GE(recovered, 95);
}

TEST(Infer, RecoversUnequalDepthsButForTheRoot) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Random random(seed);
    const topology::Topology tree = test::planted_tree(random, {.equal_distances = false});
    const Inference inferred = infer_hierarchy(test::times_on(tree, [] { return 0.0; }));
    EXPECT_EQ(test::groups_of(inferred.tree, false), test::groups_of(tree, false)) << seed;
    EXPECT_NEAR(inferred.tree.latency(inferred.tree.route(0, 1)), tree.latency(tree.route(0, 1)),
                1e-12);
  }
}

TEST(Infer, InventsNoLevelsFromNoiseOrASlowHost) {
  topology::Topology flat = topology::flat(40);
  const Inference inferred = infer_hierarchy(noisy_times(flat));
  EXPECT_EQ(inferred.tree.switches().size(), 1U);
  EXPECT_NEAR(inferred.scatter, 0.05, 0.005);
  flat.link(flat.host(7).uplinks[0]).latency *= 3;
  EXPECT_EQ(infer_hierarchy(test::times_on(flat, [] { return 0.0; })).tree.switches().size(), 1U);
  EXPECT_EQ(infer_hierarchy(noisy_times(topology::flat(2))).tree.switches().size(), 1U);
}

Disagreements claim_about_racks(const std::string& slurm, int racks = 3) {
  const PairTimes times = noisy_times(topology::racks(racks, 4));
  return disagreements(times, infer_hierarchy(times), topology::parse(slurm, "f"));
}

TEST(Disagreements, NamesMisplacedHostsAndMissingSwitches) {
  const std::string last = "SwitchName=c Nodes=node-[8-11]\n";
  EXPECT_TRUE(
      claim_about_racks("SwitchName=a Nodes=node-[0-3]\nSwitchName=b Nodes=node-[4-7]\n" + last)
          .contradictions.empty());

  const auto moved =
      claim_about_racks("SwitchName=a Nodes=node-[0-4]\nSwitchName=b Nodes=node-[5-7]\n" + last);
  ASSERT_EQ(moved.contradictions.size(), 1U);
  EXPECT_TRUE(contains(moved.contradictions[0], "node-4 is listed under a"));
  EXPECT_TRUE(contains(moved.contradictions[0], "those of b"));

  EXPECT_EQ(claim_about_racks("SwitchName=a Nodes=node-[0-7]\n" + last).contradictions.size(), 2U);
  EXPECT_EQ(claim_about_racks("SwitchName=a Nodes=node-[0-1]\nSwitchName=b Nodes=node-[2-3]", 1)
                .unseen.size(),
            1U);
}

}  // namespace
}  // namespace mpitwin::infer
