#include "mpitwin/plan/pairs/saturation.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>

#include "mpitwin/topology/generate.hpp"

namespace mpitwin::plan {
namespace {

TEST(Saturation, EveryFlowCrossesTheLinkUnderTestAndNoRankHasTwo) {
  EXPECT_TRUE(rc::check([] {
    const auto platform = topology::racks(*rc::gen::inRange(2, 5), *rc::gen::inRange(1, 5));
    const auto hosts = *rc::gen::nonEmpty(
        rc::gen::container<std::vector<int>>(rc::gen::inRange(0, count_of(platform.hosts()))));
    for (const SaturationTest& test : saturation_tests(platform, hosts)) {
      const topology::LinkId link =
          test.variant == "memory" ? platform.host(hosts[0]).loopback
          : test.variant.starts_with("host")
              ? platform.host(hosts[0]).uplinks[0]
              : platform.switch_at(platform.switch_named(test.level)).uplinks[0];
      std::set<int> senders;
      std::set<int> receivers;
      std::size_t inward = 0;
      for (const GreedyFlow& flow : test.flows) {
        RC_ASSERT(senders.insert(flow.from).second && receivers.insert(flow.to).second);
        const auto route = platform.route(hosts[at(flow.from)], hosts[at(flow.to)]);
        const auto hop = std::ranges::find(route, link, &topology::Hop::link);
        RC_ASSERT(hop != route.end());
        inward += hop->down ? 1U : 0U;
      }
      RC_ASSERT(inward == (test.variant.ends_with("duplex") ? test.flows.size() / 2 : 0));
    }
  }));
}

TEST(Saturation, SpreadsAnUplinksFlowsOverTheOtherRacks) {
  const auto tests = saturation_tests(topology::racks(3, 2), {0, 1, 2, 3, 4, 5});
  ASSERT_EQ(tests.size(), 7U);  // a rack of two has no second partner for a host's duplex test
  EXPECT_EQ(tests[1].level, "rack-0");
  EXPECT_EQ(tests[1].flows, (std::vector<GreedyFlow>{{0, 2}, {1, 4}}));
  const auto on_one_host = saturation_tests(topology::flat(2), {1, 1, 1});
  ASSERT_EQ(on_one_host.size(), 1U);
  EXPECT_EQ(on_one_host[0].flows, (std::vector<GreedyFlow>{{0, 1}, {1, 2}, {2, 0}}));
}

TEST(Saturation, CountsMessagesUnderWayInProportion) {
  EXPECT_DOUBLE_EQ(arrival_rate(std::vector{2.0, 4.0, 6.0}, 1, 5.5), 0.5);
  EXPECT_DOUBLE_EQ(arrival_rate({}, 1, 2), 0);
}

}  // namespace
}  // namespace mpitwin::plan
