#include "mpitwin/plan/multicast/advisor.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

#include "plan/multicast/networks.hpp"
#include "support/files.hpp"

namespace mpitwin::plan {
namespace {

using enum MulticastAlgorithm;
using test::multicast_network;

constexpr topology::LinkValues slow_ethernet{.bandwidth = 25e6, .latency = 5e-6};

TEST(MulticastAdvisor, TheFirstThreeCutByDestinationsUnlessChunksFallBelow2048Bytes) {
  const MulticastAdvisor advisor({9, 0}, multicast_network(topology::flat(9)));
  for (const MulticastAlgorithm algorithm : {direct, ring, tree}) {
    for (const auto& [bytes, chunks] : std::vector<std::pair<Bytes, int>>{
             {0, 1}, {2047, 1}, {4095, 1}, {4096, 2}, {16383, 7}, {MiB, 8}, {9 * GiB, 9}}) {
      EXPECT_EQ(advisor.choose(bytes, {algorithm}).chunks, chunks) << bytes;
    }
  }
}

TEST(MulticastAdvisor, CostsMatchTheClosedForms) {
  const MulticastNetwork network = multicast_network(topology::flat(8, {.link = slow_ethernet}));
  const auto seconds = [&](const MulticastShape& shape) {
    return pipeline_cost(shape, {8, 0}, network).seconds(7 * 984, shape.chunks, {});
  };
  const double latency = 10e-6;
  const double chunk = 1000 / 25e6;  // with its envelope
  EXPECT_NEAR(seconds({direct, 7}), 7 * (latency + 7 * chunk), 1e-12);
  EXPECT_NEAR(seconds({pipelined_tree, 7, 1}), (7 + 6) * (latency + chunk), 1e-12);
  EXPECT_NEAR(seconds({circulant, 7}), (7 - 1 + 3) * (latency + chunk), 1e-12);
  EXPECT_NEAR(seconds({ring, 7}), latency + 7 * chunk + 6 * (latency + chunk), 1e-12);
}

TEST(MulticastAdvisor, ATokenBucketForgivesEachLinkItsBurstOnce) {
  const MulticastNetwork network = multicast_network(topology::flat(3, {.link = slow_ethernet}));
  const PipelineCost chain = pipeline_cost({pipelined_tree, 1, 1}, {3, 0}, network);
  const MulticastNetwork::Surcharge bucket{.credit = 4000 / 25e6};
  EXPECT_NEAR(chain.seconds(3 * 984, 3, bucket), 4 * 10e-6, 1e-12);
  EXPECT_NEAR(chain.seconds(10 * 984, 10, bucket), 11 * 10e-6 + 6000 / 25e6, 1e-12);

  // The root sends a lone chunk in each of three rounds.
  const MulticastNetwork eight = multicast_network(topology::flat(8, {.link = slow_ethernet}));
  EXPECT_NEAR(pipeline_cost({circulant}, {8, 0}, eight).seconds(2984, 1, bucket), 5000 / 25e6,
              1e-12);
}

TEST(MulticastAdvisor, AutoFollowsSizeMemberCountAndPlacement) {
  const auto algorithm = [](const MulticastNetwork& network, int ranks, Bytes bytes) {
    return MulticastAdvisor({ranks, 0}, network).choose(bytes, {}).algorithm;
  };
  const MulticastNetwork one_switch = multicast_network(topology::flat(257));
  EXPECT_EQ(algorithm(one_switch, 257, 8), direct);
  EXPECT_EQ(algorithm(one_switch, 257, MiB), circulant);
  EXPECT_EQ(algorithm(one_switch, 2, MiB), direct);

  const topology::Topology racks = topology::racks(2, 4, {.link = slow_ethernet}, slow_ethernet);
  EXPECT_EQ(algorithm(multicast_network(racks, {0, 4, 1, 5, 2, 6, 3, 7}, {}), 8, 4 * MiB),
            topology_aware);
}

TEST(MulticastAdvisor, WithoutAModelOneHostGetsWholeMessagesAndANetworkEagerChunks) {
  const MulticastNetwork one_host(nullptr, {"a"}, {0, 0, 0, 0});
  EXPECT_EQ(MulticastAdvisor({4, 0}, one_host).choose(16 * MiB, {}), (MulticastShape{direct, 1}));
  const MulticastNetwork four_hosts(nullptr, {"a", "b", "c", "d"}, {0, 1, 2, 3});
  EXPECT_GE(MulticastAdvisor({4, 0}, four_hosts).choose(16 * MiB, {}).chunks, 512);
}

TEST(MulticastAdvisor, SaysWhyAndOnWhatGrounds) {
  const topology::Topology platform = topology::flat(2);
  const MulticastNetwork elsewhere(&platform, {"node-0", "x", "y"}, {0, 1, 2});
  const MulticastAdvice advice = MulticastAdvisor({3, 0}, elsewhere).advise(8, {});
  EXPECT_TRUE(advice.reason.starts_with("direct in 1 chunk: 8 B to 3 members")) << advice.reason;
  EXPECT_TRUE(test::contains(advice.reason, "the platform has no host 'x'"));
  EXPECT_TRUE(test::contains(advice.reason, "circulant"));
}

TEST(MulticastAdvisor, RefusesWhatItCannotPlan) {
  const MulticastAdvisor advisor({4, 0}, multicast_network(topology::flat(4)));
  EXPECT_THROW(advisor.choose(GiB, {ring, 1}), std::invalid_argument);
  EXPECT_THROW(advisor.choose(8, {tree, 0, -1}), std::invalid_argument);
}

}  // namespace
}  // namespace mpitwin::plan
