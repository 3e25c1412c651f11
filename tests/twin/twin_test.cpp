#include "mpitwin/twin/twin.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/twin/terms/traffic.hpp"
#include "support/files.hpp"

namespace mpitwin::twin {
namespace {

/// 4 us and 1 GB/s, of which 1 us is spent in each of MPI_Send and MPI_Recv.
Level gigabyte_level(const std::string& name, int height = 0) {
  return {.name = name,
          .height = height,
          .reference = {4e-6, 1e9},
          .costs = {{0, 4e-6, 1e-6, 1e-6, 1e-6, 0, 0}, {1000, 5e-6, 1e-6, 1e-6, 1e-6, 1e-6, 0}}};
}

/// Uniform from 0.5 to 1.5.
NoiseBand uniform_noise_band() {
  NoiseBand band;
  for (std::size_t i = 0; i < band.ratios.size(); ++i) {
    band.ratios[i] = std::round(1000 * (0.5 + NoiseBand::probabilities[i])) / 1000;
  }
  return band;
}

TEST(Level, ExtrapolatesAndFollowsEditedLinks) {
  const Level level = gigabyte_level("switch");
  EXPECT_NEAR(level.cost(1e6).time, 4e-6 + 1e-3, 1e-12);
  const Cost slower = level.cost(1e6, {10e-6, 0.25e9});
  EXPECT_NEAR(slower.time, 10e-6 + 4e-3, 1e-12);
  EXPECT_NEAR(slower.transfer, 4e-3, 1e-12);
  EXPECT_NEAR(level.cost(0, {0, 1e9}).time, 2e-6, 1e-15) << "overheads remain";
}

TEST(LevelMap, GoesByNameAndThenByHeight) {
  const Twin twin{
      .levels = {gigabyte_level("rack-0"), gigabyte_level("rack-1"), gigabyte_level("core", 1)}};
  const LevelMap levels(twin, topology::racks(3, 2));
  EXPECT_EQ(levels.between(2, 3)->name, "rack-1");
  EXPECT_EQ(levels.between(4, 5)->name, "rack-0");
  EXPECT_EQ(levels.between(5, 0)->name, "core");
  EXPECT_EQ(levels.between(1, 1), nullptr);
}

TEST(TwinFormat, ReadsBackWhatItWrote) {
  Twin twin{.levels = {gigabyte_level("a; b, \"c\""), gigabyte_level("on_node")},
            .burst = 18000,
            .smallest_size = 1,
            .largest_size = MiB,
            .most_ranks = 8,
            .fitted = {{"p2p_model", "4 links, #2", "a; b", 2, 8, "one_way_time"},
                       {"ping_pong", "", "", 2, MiB, "gap"}}};
  twin.levels[0].noise = {uniform_noise_band()};
  NoiseBand& band = twin.levels[0].noise[0];
  band.of_host.assign(band.ratios.size(), 0.5);
  band.of_job.assign(band.ratios.size(), 0.25);
  band.of_launch.assign(NoiseBand::launch_quantiles, 1.25);
  twin.levels[0].sizes = {1, 100, MiB};
  twin.most_hosts = 4;
  twin.most_ranks_per_host = 2;
  twin.library = "Open MPI v4.1.4";
  twin.links = {{"host", 1e9 / 3, 1e-6 / 3, true, true}, {"uplink1", 4e9, 0, false, true}};
  topology::Topology platform;
  EXPECT_FALSE(read_twin(platform));
  write_twin(twin, platform);
  EXPECT_TRUE(read_twin(platform) == twin);
}

TEST(TwinFormat, ReadsVersion1) {
  const auto twin = read_twin(topology::load(test::source_path("tests/samples/twin_v1.xml")));
  ASSERT_TRUE(twin);
  EXPECT_NEAR(twin.value_or(Twin{}).levels.at(0).cost(1024).time, 3e-6, 1e-9);
}

TEST(TwinFormat, ReadsVersion2) {
  const Twin twin =
      read_twin(topology::load(test::source_path("tests/samples/twin_v2.xml"))).value_or(Twin{});
  EXPECT_NEAR(twin.levels.at(0).cost(1024).time, 3e-6, 1e-9);
  EXPECT_EQ(twin.levels.at(0).sizes, (std::vector<Bytes>{8, 1024, MiB}));
  EXPECT_EQ(twin.most_hosts, 2);
  EXPECT_EQ(twin.links.at(1).tier, "host");
  EXPECT_TRUE(twin.links.at(1).bandwidth_measured);
  EXPECT_EQ(std::ranges::count(twin.links, false, &LinkKind::latency_measured), 2);
}

TEST(TwinFormat, NamesWhatIsWrong) {
  const auto refusal_of = [](const std::string& prop, const std::string& value) {
    topology::Topology platform;
    write_twin({.levels = {gigabyte_level("switch")}}, platform);
    platform.props[prop] = value;
    return test::refusal([&] { read_twin(platform, "t.xml"); });
  };
  const std::string costs = "mpitwin/twin/level/0/costs";
  EXPECT_TRUE(
      test::contains(refusal_of("mpitwin/twin", "3"), "t.xml: this twin has format version 3"));
  EXPECT_TRUE(test::contains(refusal_of("mpitwin/twin/links", "host 1 maybe 1 assumed"),
                             "cannot hold 'maybe'"));
  EXPECT_TRUE(test::contains(refusal_of("mpitwin/twin/levels", "2"), "level/1/route' is missing"));
  EXPECT_TRUE(test::contains(refusal_of(costs, "0 1 0 0 0 0 0"), "needs two rows"));
  EXPECT_TRUE(test::contains(refusal_of(costs, "0 1 0 0 0 0 0; 8 1"), "7 numbers a row"));
  EXPECT_TRUE(test::contains(refusal_of(costs, "0 -1 0 0 0 0 0"), "cannot hold '-1'"));
  EXPECT_TRUE(test::contains(refusal_of(costs, "8 1 0 0 0 0 0; 8 1 0 0 0 0 0"), "do not ascend"));
}

Message message_between(int from, int to, double now, bool in_order = true) {
  return {
      .from = from, .to = to, .bytes = 1e6, .now = now, .route = {4e-6, 1e9}, .in_order = in_order};
}

TEST(Traffic, HalvedRoundTripsHaveTheMeasuredShape) {
  Level level = gigabyte_level("switch");
  level.noise = {uniform_noise_band()};
  Traffic traffic(2, 1);
  std::vector<double> ratios;
  double now = 0;
  for (int i = 0; i < 4000; ++i) {
    const double began = now;
    for (const int from : {1, 0}) {
      const Passage passage = traffic.admit(level, message_between(from, 1 - from, now + 1e-6));
      now += 2e-6 + passage.wait + passage.transfer;
    }
    ratios.push_back((now - began) / 2 / level.cost(1e6).time);
  }
  // Two draws from the measured spread itself would give 0.72 and 1.28.
  EXPECT_NEAR(stats::quantile(ratios, 0.1), 0.6, 0.04);
  EXPECT_NEAR(stats::median(ratios), 1, 0.02);
  EXPECT_NEAR(stats::quantile(ratios, 0.9), 1.4, 0.04);
}

TEST(Traffic, BufferedMessagesLeaveTheirSenderInTurn) {
  const Level level = gigabyte_level("switch");
  Traffic traffic(3, 1);
  traffic.admit(level, message_between(0, 1, 0));
  EXPECT_NEAR(traffic.admit(level, message_between(0, 2, 0)).wait, 2e-6 + 1e-3, 1e-12);
}

TEST(Traffic, MessagesToOneReceiverGoInTurn) {
  Level level = gigabyte_level("switch");
  for (Cost& cost : level.costs) cost.time -= std::exchange(cost.send, 0);
  Traffic traffic(3, 1);
  EXPECT_NEAR(traffic.admit(level, message_between(0, 1, 0)).wait, 2e-6, 1e-12);
  EXPECT_NEAR(traffic.admit(level, message_between(0, 2, 0)).wait, 2e-6, 1e-12);
  EXPECT_NEAR(traffic.admit(level, message_between(0, 1, 0)).wait, 2e-6 + 1e-3, 1e-12);
  EXPECT_NEAR(traffic.admit(level, message_between(0, 1, 0, false)).wait, 2e-6, 1e-12);
}

TEST(Traffic, NoiseVanishesInALongBacklog) {
  Level level = gigabyte_level("switch");
  level.noise = {uniform_noise_band()};
  Traffic traffic(9, 1);
  EXPECT_GT(std::abs(traffic.admit(level, message_between(1, 0, 0)).wait - 2e-6), 1e-9);
  for (int from = 2; from < 8; ++from) traffic.admit(level, message_between(from, 0, 0));
  EXPECT_NEAR(traffic.admit(level, message_between(8, 0, 0)).wait, 2e-6, 1e-12);
}

TEST(Traffic, OnlyMessagesThatCrossPayForIt) {
  Level level = gigabyte_level("switch");
  for (Cost& cost : level.costs) cost.crossing = 100e-6;
  Traffic traffic(2, 1);
  traffic.admit(level, message_between(0, 1, 0));
  EXPECT_NEAR(traffic.admit(level, message_between(1, 0, 0)).wait, 102e-6, 1e-12);
  EXPECT_NEAR(traffic.admit(level, message_between(0, 1, 1)).wait, 2e-6, 1e-12);
}

TEST(Noise, AStallInARoundTripBelongsToOneOfItsMessages) {
  // One halved round trip in ten takes 3 for 1: one message in twenty takes 5.
  NoiseBand measured;
  for (std::size_t i = 0; i < measured.ratios.size(); ++i)
    measured.ratios[i] = NoiseBand::probabilities[i] > 0.9 ? 3 : 1;
  const NoiseBand single = of_single_messages(measured);
  EXPECT_NEAR(single.ratio_at(0.1), 1, 0.01);
  EXPECT_NEAR(single.ratio_at(0.9), 1, 0.1);
  EXPECT_NEAR(single.ratio_at(0.99), 5, 0.3);
}

/// At 1 MB/s a ping-pong of 800 B takes 400 us each way, though 1,000 B pass an idle link at once.
class ShapedPair {
 public:
  explicit ShapedPair(double bandwidth) : bandwidth_(bandwidth) {}

  double send(std::size_t from, double pause = 0) {
    now_ += pause;
    const std::array links{CrossedLink{&directions_.at(from), bandwidth_}};
    const auto sender = static_cast<int>(from);
    const double time =
        traffic_.admit(level_, {sender, 1 - sender, 800, now_, {10e-6, bandwidth_}, links}).time();
    now_ += time;
    return time;
  }
  double steady_ping_pong() {
    for (std::size_t i = 0; i < 100; ++i) send(i % 2);
    const double there = send(0);
    return (there + send(1)) / 2;
  }

 private:
  Level level_ = on_rested_links(
      {.reference = {10e-6, 1e6},
       .costs = {{0, 10e-6}, {800, 400e-6}, {.bytes = 2000, .time = 1010e-6, .transfer = 1e-3}}},
      1000);
  Traffic traffic_{2, 1, 1000};
  std::array<char, 2> directions_{};
  double bandwidth_;
  double now_ = 0;
};

TEST(Traffic, APingPongWaitsForTokensAndLeavesNoTraceOnceTheyAreBack) {
  ShapedPair pair(1e6);
  EXPECT_NEAR(pair.send(0), 10e-6, 1e-12);
  EXPECT_NEAR(pair.send(1), 10e-6, 1e-12);
  EXPECT_NEAR(pair.steady_ping_pong(), 400e-6, 1e-9);
  EXPECT_NEAR(pair.send(0, 2e-3), 10e-6, 1e-12);
}

TEST(Traffic, TheWaitForTokensFollowsBandwidth) {
  EXPECT_NEAR(ShapedPair(0.5e6).steady_ping_pong(), 800e-6, 1e-9);
  EXPECT_NEAR(ShapedPair(4e6).steady_ping_pong(), 100e-6, 1e-9);
  EXPECT_NEAR(ShapedPair(100e6).steady_ping_pong(), 10e-6, 1e-9);
}

TEST(Traffic, ALuckyMessageLeavesNoDebtOfTokens) {
  Level level{.reference = {10e-6, 1e6},
              .costs = {{0, 10e-6}, {1000, 10e-6}, {.bytes = 101e3, .time = 0.1, .transfer = 0.1}},
              .noise = {{.bytes = 1000}, {.bytes = 101e3}}};
  level.noise[0].ratios.fill(1);
  level.noise[1].ratios.fill(0.9);
  const std::array links{CrossedLink{&level, 1e6}};
  Traffic traffic(2, 1, 1000);
  const double end = traffic.admit(level, {0, 1, 101e3, 0, level.reference, links}).time();
  ASSERT_NEAR(end, 0.09, 1e-4);
  EXPECT_NEAR(traffic.admit(level, {0, 1, 800, end + 1e-3, level.reference, links}).time(), 10e-6,
              1e-9);
}

TEST(OnRestedLinks, TheWaitForTokensIsNeitherAnOverheadNorNoise) {
  Level level{.reference = {10e-6, 1e6},
              .costs = {{0, 10e-6, 0, 0, 2e-6},
                        {100, 10e-6, 0, 0, 2e-6},
                        {800, 400e-6, 0, 300e-6, 398e-6},
                        {2000, 1010e-6, 0, 0, 2e-6, 1e-3}},
              .noise = {{.bytes = 100}}};
  // The bucket ran dry late in the series; from then on a message took 50 us. One stalled for 20.
  std::array ratios = level.noise[0].ratios;
  ratios.fill(1);
  std::fill(ratios.end() - 8, ratios.end(), 5);
  ratios.back() = 7;
  level.noise[0].ratios = ratios;
  const Level rested = on_rested_links(level, 1000);
  EXPECT_NEAR(rested.cost(800).receive, 2e-6, 1e-12);
  EXPECT_EQ(rested.cost(800).isend, 0);
  EXPECT_LE(rested.cost(800).time, 10.001e-6);
  EXPECT_NEAR(rested.noise[0].ratio_at(0.95), 1, 1e-9);
  EXPECT_NEAR(rested.noise[0].ratio_at(1), 3, 1e-9);
}

TEST(TokenBucket, SavesUpToItsDepthWhileIdle) {
  TokenBucket bucket;
  bucket.spend(60);
  EXPECT_EQ(bucket.refill(0, 10, 100), 40);
  bucket.spend(60);
  EXPECT_EQ(bucket.refill(1, 10, 100), 0);
  EXPECT_EQ(bucket.refill(5, 10, 100), 30);
  EXPECT_EQ(bucket.refill(1000, 10, 100), 100);
}

TEST(TokenBuckets, AMessageThatWaitsItsTurnLeavesOtherLinksTheirTokensUntilThen) {
  const std::array<char, 4> cables{};
  const auto shortfall = [&](TokenBuckets& buckets, std::size_t up, std::size_t down, double now,
                             double wait) {
    const std::array links{CrossedLink{&cables.at(up), 1}, CrossedLink{&cables.at(down), 1}};
    return buckets.shortfall({0, 1, 300, now, {0, 1}, links}, wait);
  };
  for (const auto& [now, expected] : {std::pair(1.0, 0.0), {250.0, 100.0}, {450.0, 50.0}}) {
    TokenBuckets buckets(100);
    EXPECT_EQ(shortfall(buckets, 0, 1, 0, 0), 0);
    EXPECT_EQ(shortfall(buckets, 0, 2, 0, 200), 100);
    EXPECT_EQ(shortfall(buckets, 3, 2, now, 0), expected) << now;
  }
}

}  // namespace
}  // namespace mpitwin::twin
