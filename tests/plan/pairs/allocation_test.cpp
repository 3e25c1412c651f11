#include "mpitwin/plan/pairs/allocation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "mpitwin/base/text.hpp"
#include "mpitwin/plan/pairs/saturation.hpp"
#include "mpitwin/topology/generate.hpp"

namespace mpitwin::plan {
namespace {

std::string left_open(const topology::Topology& platform, const std::vector<int>& hosts) {
  std::vector<std::string> open;
  for (const ClassCoverage& each : coverage_by(platform, hosts)) {
    if (!each.has_latency) open.push_back(each.name + " latency");
    if (each.flows < each.flows_wanted) open.push_back(each.name + " capacity");
  }
  return join(open, ", ");
}

TEST(Allocation, SaysWhatSomeHostsLeaveOpen) {
  const auto fat = topology::fat_tree({{4, 1, 1}, {4, 4, 1}});
  EXPECT_EQ(left_open(fat, {0, 1}), "uplink1 latency, uplink1 capacity");
  EXPECT_EQ(left_open(fat, {0, 5, 10}), "host latency, uplink1 latency, uplink1 capacity");
  EXPECT_EQ(left_open(fat, {0, 1, 4, 5}), "uplink1 capacity") << "their routes never meet";
  EXPECT_EQ(left_open(fat, {0, 1, 4, 8}), "");
  EXPECT_EQ(left_open(topology::torus({6, 6}), {0, 1, 2, 3}),
            "dimension2 latency, dimension2 capacity");
}

TEST(Allocation, NamesAsFewHostsAsCanBe) {
  // Two flows fill a cable, and three an uplink of twice a host's link.
  EXPECT_EQ(hosts_to_allocate(topology::fat_tree({{8, 1, 1}, {8, 4, 1}})).size(), 4U);
  EXPECT_EQ(hosts_to_allocate(topology::racks(4, 8, {}, {25e9, 1e-6})).size(), 6U);
  EXPECT_EQ(hosts_to_allocate(topology::flat(9)).size(), 2U);
  for (const auto& platform : {topology::fat_tree({{4, 1, 1}, {2, 2, 1}, {3, 2, 1}}),
                               topology::dragonfly({3, 2, 3, 2}), topology::torus({6, 5})}) {
    const std::vector<int> hosts = hosts_to_allocate(platform);
    EXPECT_EQ(left_open(platform, hosts), "");
    EXPECT_LE(hosts.size(), 10U);
  }
}

TEST(Saturation, CrowdsOneCableOfAFabricAndSpreadsOverItsUplinks) {
  const auto fat = topology::fat_tree({{4, 1, 1}, {6, 4, 1}});
  std::vector<int> hosts(fat.hosts().size());
  std::iota(hosts.begin(), hosts.end(), 0);
  std::map<std::string, std::vector<int>> busiest;
  for (const SaturationTest& test : saturation_tests(fat, hosts)) {
    std::map<topology::Hop, int> flows;
    for (const GreedyFlow& flow : test.flows) {
      for (const topology::Hop hop : fat.route(flow.from, flow.to)) ++flows[hop];
    }
    std::vector<int>& counts = busiest[test.variant] =
        transformed(flows, [](const auto& entry) { return entry.second; });
    std::ranges::sort(counts, std::greater());
  }
  EXPECT_EQ(busiest.at("cable").at(0), 4);
  EXPECT_EQ(busiest.at("cable").at(1), 1);
  EXPECT_EQ(busiest.at("uplink"), std::vector(16, 1));
  EXPECT_TRUE(busiest.contains("permutation4"));
}

}  // namespace
}  // namespace mpitwin::plan
