#include "mpitwin/backends/emu/network.hpp"

#include "clusters.hpp"
#include "support/files.hpp"

namespace mpitwin::emulation {
namespace {

using test::contains;
using test::refusal;

TEST(EmulatedNetwork, HasThePlatformsHostsSwitchesAndRates) {
  const Plan plan = plan_on_two_cores(racks_at(25e6));
  EXPECT_EQ(plan.network.nodes.size(), 11U);
  EXPECT_EQ(plan.slowdown, 1);
  EXPECT_EQ(node_named(plan, "node-7").rate, 25e6);
  EXPECT_EQ(node_named(plan, "node-7").parent, position_of(plan.network, "rack-1"));
  EXPECT_EQ(node_named(plan, "rack-1").rate, 12.5e6);
  EXPECT_TRUE(plan.omissions.empty());
}

TEST(EmulatedNetwork, SlowsAFastPlatformByOneFactor) {
  const Plan plan = plan_on_two_cores(racks_at(12.5e9));
  EXPECT_EQ(plan.slowdown, 500);
  EXPECT_EQ(node_named(plan, "node-0").rate, 25e6);
  EXPECT_EQ(node_named(plan, "rack-0").rate, 12.5e6);
  EXPECT_DOUBLE_EQ(node_named(plan, "node-0").delay, 500e-6);
}

TEST(EmulatedNetwork, AFaultDoesNotChangeTheFactor) {
  topology::Topology platform = racks_at(26e6);
  const double healthy = plan_on_two_cores(platform).slowdown;
  platform.link(platform.host(0).uplinks.front()).bandwidth /= 10;
  EXPECT_EQ(healthy, 2);
  EXPECT_EQ(plan_on_two_cores(platform).slowdown, healthy);
}

TEST(EmulatedNetwork, RefusesAFactorThatTheCpusCannotCarry) {
  const std::string message = refusal([] { plan_on_two_cores(racks_at(1.25e9), {"slowdown=1"}); });
  EXPECT_TRUE(contains(message, "25 MB/s"));
  EXPECT_TRUE(contains(message, "slowdown=50"));
  EXPECT_EQ(plan_on_two_cores(racks_at(1.25e9), {"slowdown=125"}).slowdown, 125);
}

TEST(EmulatedNetwork, AControlRunShapesNothing) {
  const Plan plan = plan_on_two_cores(racks_at(12.5e9), {"shaping=off"});
  EXPECT_EQ(plan.slowdown, 1);
  for (const Node& node : plan.network.nodes) EXPECT_EQ(node.rate, 0);
}

TEST(EmulatedNetwork, OfALargePlatformHoldsOnlyTheJobsHosts) {
  const topology::Topology platform = racks_at(25e6, 100);
  EXPECT_EQ(plan_network(platform, {"node-3", "node-3", "node-150"}, {}, 2).network.nodes.size(),
            5U);
  std::vector<std::string> all;
  for (const topology::Host& host : platform.hosts()) all.push_back(host.name);
  EXPECT_TRUE(contains(refusal([&] { plan_network(platform, all, {}, 2); }), "at most 128"));
}

TEST(EmulatedNetwork, TheWindowCoversALongRoundTrip) {
  const Network far = plan_on_two_cores(racks_at(25e6, 4, 1e-3)).network;
  EXPECT_GT(window_of(far, true), 8e-3 * 25e6);
  EXPECT_EQ(window_of(far, false), 76 * KiB);
}

TEST(EmulatedNetwork, SaysWhatItLeavesOut) {
  EXPECT_TRUE(contains(plan_on_two_cores(topology::torus({3, 3})).omissions.at(0), "no tree"));
  topology::Topology platform = racks_at(25e6);
  platform.link(platform.host(0).uplinks.front()).sharing = topology::Sharing::shared;
  EXPECT_TRUE(contains(plan_on_two_cores(platform).omissions.at(0), "both directions"));
}

TEST(EmulatedNetwork, OddHostNamesReachNoCommand) {
  topology::Topology platform = racks_at(25e6, 1);
  const topology::Host model = platform.host(0);
  for (const char* name : {"a b", "../x", "$(id)", "17", "localhost", "mpitwin-launcher"}) {
    platform.add_host({.name = name, .parent = model.parent, .uplinks = model.uplinks});
    EXPECT_TRUE(node_named(plan_on_two_cores(platform), name).alias.starts_with("mpitwin-host"));
  }
  EXPECT_EQ(node_named(plan_on_two_cores(platform), "node-0").alias, "node-0");
}

TEST(EmulationSettings, AreReadOrRefusedByName) {
  const Settings settings = parse_settings({"Queue = 128KiB", "window=1MiB"});
  EXPECT_EQ(settings.queue, 128 * KiB);
  EXPECT_EQ(settings.window, MiB);
  for (const char* bad :
       {"", "slowdown", "slowdown=0.5", "slowdown=x", "queue=1", "shaping=no", "a=b"})
    EXPECT_TRUE(contains(refusal([bad] { parse_settings({bad}); }), std::string("--emu ") + bad));
}

}  // namespace
}  // namespace mpitwin::emulation
