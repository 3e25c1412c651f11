#include "mpitwin/analysis/calibrate/calibrate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "mpitwin/base/random.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "support/files.hpp"

namespace mpitwin::calibrate {
namespace {

using Law = std::function<double(double)>;
using topology::Topology;

Law line(double latency, double bandwidth) {
  return [=](double bytes) { return latency + bytes / bandwidth; };
}

/// A made-up measurement, at powers of two up to 4 MiB.
struct Planted {
  results::Result result;

  Planted& add(results::Key key, const Law& law, bool averages = false) {
    key.ranks = 2;
    for (key.bytes = 1; key.bytes <= 4 * MiB; key.bytes *= 2) {
      stats::Histogram samples;
      samples.add(law(static_cast<double>(key.bytes)), averages ? 1 : 10);
      result.series.push_back({key, "s", {samples}, averages});
    }
    return *this;
  }
  Planted& ping_pong(const std::string& metric, const Law& law, const std::string& level = "") {
    return add({.kernel = "ping_pong", .level = level, .metric = metric}, law);
  }
  Planted& pair(const Topology& truth, int a, int b) {
    const std::string name = std::to_string(a) + "-" + std::to_string(b);
    result.tables.push_back({.kernel = "p2p_model",
                             .name = "pairs",
                             .texts = {{"level", {"any"}},
                                       {"variant", {name}},
                                       {"role", {"representative"}},
                                       {"host_a", {truth.host(a).name}},
                                       {"host_b", {truth.host(b).name}}}});
    const topology::Route route = truth.route(a, b);
    return add({.kernel = "p2p_model", .variant = name, .level = "any", .metric = "one_way_time"},
               line(truth.latency(route), truth.bandwidth(route)));
  }
  Planted& throughput(const std::string& variant, const std::string& level, double flows,
                      double rate) {
    result.series.push_back({{"saturation", variant, level, 8, 0, "throughput"},
                             "B/s",
                             {stats::Histogram(std::vector{rate})}});
    result.tables.push_back({.kernel = "saturation",
                             .name = "flows",
                             .numbers = {{"flows", {flows}}},
                             .texts = {{"variant", {variant}}, {"level", {level}}}});
    return *this;
  }
  Calibration fit(const std::optional<Topology>& layout = {}) const {
    return calibrate::fit({{"planted", result}}, layout);
  }
};

Topology without_values(Topology tree) {
  for (int id = 0; id < count_of(tree.links()); ++id) {
    tree.link(id).bandwidth = topology::assumed_link.bandwidth;
    tree.link(id).latency = topology::assumed_link.latency;
  }
  tree.bandwidths_assumed = tree.latencies_assumed = true;
  return tree;
}

twin::Cost cost_on(const Calibration& fitted, int a, int b, double bytes) {
  return twin::message_cost({fitted.twin, fitted.platform}, fitted.platform, a, b, bytes);
}

const topology::Link& uplink_of(const Calibration& fitted, const std::string& name) {
  const Topology& tree = fitted.platform;
  return tree.link(tree.switch_at(tree.switch_named(name)).uplinks[0]);
}

testing::AssertionResult notes(const Calibration& fitted, const std::string& part) {
  return test::contains(join(fitted.notes, "\n"), part);
}

TEST(Calibrate, RecoversALineAtEverySize) {
  const Law law = line(2e-6, 5e9);
  const Calibration fitted = Planted().ping_pong("one_way_time", law).fit();
  for (const double bytes : {0.0, 3.0, 70000.0, 1e9, 5e9}) {
    EXPECT_NEAR(cost_on(fitted, 0, 9, bytes).time / law(bytes), 1, 1e-6) << bytes;
    EXPECT_NEAR(cost_on(fitted, 0, 9, bytes).transfer, std::max(bytes / 5e9, 50e-9), 1e-9) << bytes;
  }
  EXPECT_TRUE(fitted.protocol.switches.empty());
  EXPECT_EQ(fitted.twin.largest_size, 4 * MiB);
  EXPECT_TRUE(fitted.twin.fitted.contains({"ping_pong", "", "", 2, 8, "one_way_time"}));
}

TEST(Calibrate, AveragesGiveNoNoiseAndAStepGivesTheEagerLimit) {
  const Law law = [](double bytes) { return (bytes < 16384 ? 2e-6 : 7e-6) + bytes / 5e9; };
  const Calibration fitted =
      Planted().add({.kernel = "ping_pong", .metric = "one_way_time"}, law, true).fit();
  EXPECT_TRUE(fitted.twin.levels[0].noise.empty());
  ASSERT_EQ(fitted.protocol.switches.size(), 1U);
  EXPECT_EQ(fitted.protocol.switches[0].below, 8 * KiB);
  EXPECT_EQ(fitted.protocol.eager_limit, 16 * KiB);
  EXPECT_FALSE(fitted.protocol.measured);
}

TEST(Calibrate, ASendThatWaitsForALateReceiverIsNotBufferedHoweverQuickItLooks) {
  const Law time = line(4e-6, 1e9);
  const Calibration fitted =
      Planted()
          .ping_pong("one_way_time", time)
          .ping_pong("send_overhead", [&](double bytes) { return 0.4 * time(bytes); })
          .ping_pong("late_receiver_send_time",
                     [&](double bytes) { return bytes < 4096 ? 0.5e-6 : 1e-3 + 3 * time(bytes); })
          .ping_pong("receive_overhead", line(0.25e-6, 1e10))
          .fit();
  EXPECT_EQ(fitted.protocol.buffered_limit, 4 * KiB);
}

TEST(Calibrate, FitsOverheadsGapAndProtocolWhereTheyWereMeasured) {
  const Law time = line(4e-6, 1e9);
  const Calibration fitted =
      Planted()
          .ping_pong("one_way_time", time)
          .ping_pong("send_overhead",
                     [&](double bytes) { return bytes < 4096 ? 0.5e-6 : time(bytes); })
          .ping_pong("receive_overhead",
                     [&](double bytes) { return bytes < 4096 ? 0.25e-6 : time(bytes); })
          .ping_pong("late_receiver_send_time",
                     [&](double bytes) { return bytes < 4096 ? 0.5e-6 : 1e-3 + 3 * time(bytes); })
          .ping_pong("gap", line(1e-6, 1e9))
          .ping_pong("exchange_time", [&](double bytes) { return 1.5 * time(bytes); })
          .fit();
  EXPECT_EQ(fitted.protocol.eager_limit, 4 * KiB);
  EXPECT_EQ(fitted.protocol.buffered_limit, 4 * KiB);
  const twin::Cost small = cost_on(fitted, 0, 1, 1000);
  EXPECT_NEAR(small.time, 5e-6, 1e-12);
  EXPECT_NEAR(small.send, 0.5e-6, 1e-12);
  EXPECT_NEAR(small.receive, 0.25e-6, 1e-12);
  EXPECT_NEAR(small.transfer, 2e-6, 1e-12);
  EXPECT_NEAR(small.crossing, 2.5e-6, 1e-12);
  EXPECT_EQ(cost_on(fitted, 0, 1, 4096).send, 0);
  EXPECT_EQ(fitted.twin.burst, 0);
}

TEST(Calibrate, OverheadsGiveWayWhereTheyExceedTheWhole) {
  const Law time = line(1e-6, 1e9);
  const Law most = [&](double bytes) { return 0.45 * time(bytes); };
  const Calibration fitted = Planted()
                                 .ping_pong("one_way_time", time)
                                 .ping_pong("send_overhead", most)
                                 .ping_pong("receive_overhead", most)
                                 .fit();
  for (const twin::Cost& cost : fitted.twin.levels[0].costs) {
    EXPECT_NEAR(cost.time / time(cost.bytes), 1, 1e-6);
    EXPECT_GE(cost.latency(), -1e-15);
  }
}

TEST(Calibrate, FindsATokenBucket) {
  const Law time = [](double bytes) { return 15e-6 + std::max(bytes / 2, bytes - 18000) / 25e6; };
  const Calibration fitted =
      Planted().ping_pong("one_way_time", time).ping_pong("gap", line(0, 25e6)).fit();
  EXPECT_NEAR(fitted.twin.burst, 18000, 10);
  EXPECT_NEAR(fitted.twin.levels[0].reference.bandwidth, 25e6, 1e3);
}

TEST(Calibrate, NoiseHasTheMeasuredQuantiles) {
  Planted planted;
  Random random(1);
  for (const Bytes bytes : {Bytes{8}, MiB}) {
    stats::Histogram samples;
    for (int i = 0; i < 20000; ++i) {
      samples.add(bytes == 8 ? 1e-6 * (1 - std::log(1 - random.uniform())) : 1e-3);
    }
    planted.result.series.push_back(
        {{"ping_pong", "", "", 2, bytes, "one_way_time"}, "s", {samples}});
  }
  const twin::Level level = planted.fit().twin.levels[0];
  EXPECT_NEAR(level.noise_ratio(8, 0.99), (1 + std::log(100)) / (1 + std::log(2)), 0.1);
  EXPECT_NEAR(level.noise_ratio(MiB, 0.99), 1, 1e-9);
}

TEST(Calibrate, LaunchesThatDisagreeMakeNoBendAndNoSwitch) {
  // Each launch runs at one of two speeds, and at one size the slow ones are the majority.
  const Law law = line(1e-6, 1e10);
  Planted planted;
  for (Bytes bytes = 1; bytes <= MiB; bytes *= 2) {
    results::Series series{{"ping_pong", "", "", 2, bytes, "one_way_time"}};
    const bool mostly_slow = bytes == 64;
    for (int launch = 0; launch < 7; ++launch) {
      const double speed = launch < (mostly_slow ? 4 : 3) ? 2 : 1;
      series.launches.emplace_back().add(speed * law(static_cast<double>(bytes)), 100);
    }
    planted.result.series.push_back(series);
  }
  const Calibration fitted = planted.fit();
  EXPECT_TRUE(fitted.protocol.switches.empty());
  EXPECT_LT(fitted.twin.levels[0].cost(64).time / law(64), 1.5);
}

TEST(Calibrate, ManyNoisySizesAreSmoothed) {
  const Law law = line(2e-6, 1e9);
  Planted planted;
  Random random(2);
  for (Bytes bytes = 100; bytes < MiB; bytes += 1 + bytes / 1000) {
    stats::Histogram sample;
    sample.add(law(static_cast<double>(bytes)) * (0.8 + 0.4 * random.uniform()));
    planted.result.series.push_back(
        {{"ping_pong", "", "", 2, bytes, "one_way_time"}, "s", {sample}});
  }
  const twin::Level level = planted.fit().twin.levels[0];
  for (const double bytes : {200.0, 5e3, 5e5}) {
    EXPECT_NEAR(level.cost(bytes).time / law(bytes), 1, 0.02);
    EXPECT_NEAR(level.noise_ratio(bytes, 0.9), 1.16, 0.04);
  }
}

/// Racks a and b under a row switch, and rack c and a lone host right under the core.
Topology uneven_tree() {
  Topology tree;
  const auto link = [&tree](double latency, double bandwidth) {
    return std::vector{
        tree.add_link({"link" + std::to_string(tree.links().size()), bandwidth, latency})};
  };
  tree.add_switch({"core"});
  const int row = tree.add_switch({"row", 0, link(7e-6, 1e9)});
  for (const int rack :
       {tree.add_switch({"a", row, link(3e-6, 2e9)}), tree.add_switch({"b", row, link(3e-6, 2e9)}),
        tree.add_switch({"c", 0, link(5e-6, 4e9)})}) {
    for (int i = 0; i < 3; ++i)
      tree.add_host({"h" + std::to_string(tree.hosts().size()), rack, link(1e-6, 4e9)});
  }
  tree.add_host({"lone", 0, link(2e-6, 4e9)});
  return tree;
}

TEST(Calibrate, OnePairForEachKindOfRoutePredictsEveryPair) {
  const Topology truth = uneven_tree();
  Planted planted;
  for (const auto& [a, b] : {std::pair{0, 1}, {3, 4}, {6, 7}, {0, 3}, {0, 6}, {0, 9}, {6, 9}})
    planted.pair(truth, a, b);
  const Calibration fitted = planted.fit(without_values(truth));
  for (int a = 0; a < 10; ++a) {
    for (int b = 0; b < a; ++b) {
      const Law law = line(truth.latency(truth.route(a, b)), truth.bandwidth(truth.route(a, b)));
      for (const double bytes : {8.0, 1e6}) {
        EXPECT_NEAR(cost_on(fitted, a, b, bytes).time / law(bytes), 1, 1e-3) << a << " to " << b;
      }
    }
  }
}

TEST(Calibrate, SaturationGivesEachUplinkItsCapacityAndDuplex) {
  const Calibration fitted = Planted()
                                 .ping_pong("one_way_time", line(2e-6, 1e9))
                                 .throughput("uplink", "rack-0", 4, 2e9)
                                 .throughput("uplink_duplex", "rack-0", 8, 4e9)
                                 .throughput("uplink", "rack-1", 4, 1.5e9)
                                 .throughput("uplink_duplex", "rack-1", 8, 1.5e9)
                                 .throughput("uplink", "rack-2", 2, 2e9)
                                 .fit(without_values(topology::racks(3, 4)));
  EXPECT_NEAR(uplink_of(fitted, "rack-0").bandwidth, 2e9, 1e3);
  EXPECT_EQ(uplink_of(fitted, "rack-0").sharing, topology::Sharing::split_duplex);
  EXPECT_NEAR(uplink_of(fitted, "rack-1").bandwidth, 1.5e9, 1e3);
  EXPECT_EQ(uplink_of(fitted, "rack-1").sharing, topology::Sharing::shared);
  EXPECT_NEAR(uplink_of(fitted, "rack-2").bandwidth, 4e9, 1e3) << "two flows found no limit";
  EXPECT_TRUE(notes(fitted, "too few hosts took part to saturate 1 uplinks"));
}

TEST(Calibrate, UnmeasuredUplinksKeepTheirStatedProportionAndSaySo) {
  Planted planted;
  planted.ping_pong("one_way_time", line(2e-6, 1e9));
  const Topology stated = topology::racks(2, 8, {.link = {10e9, 1e-6}}, {20e9, 1e-6});
  EXPECT_NEAR(uplink_of(planted.fit(stated), "rack-1").bandwidth, 2e9, 1e3);
  const Calibration bare = planted.fit(without_values(stated));
  EXPECT_NEAR(uplink_of(bare, "rack-1").bandwidth, 8e9, 1e3);
  EXPECT_TRUE(notes(bare, "capacity of 2 uplinks was not measured"));
}

TEST(Calibrate, AFileThatGivesOnlyItsUplinksKeepsThem) {
  const Topology partly = topology::parse(
      R"(digraph { {a b} -> l; {c d} -> m; m -> top; l -> top [bandwidth="4Gbps", latency="7us"] })",
      "f");
  const Calibration fitted = Planted().ping_pong("one_way_time", line(2e-6, 1e9)).fit(partly);
  EXPECT_NEAR(uplink_of(fitted, "l").bandwidth, 0.5e9, 1e3);
  EXPECT_NEAR(uplink_of(fitted, "l").latency, 7e-6, 1e-12);
  EXPECT_NEAR(uplink_of(fitted, "m").bandwidth, 2e9, 1e3);
}

TEST(Calibrate, KeepsOnNodeAndOffNodeApart) {
  const Calibration fitted = Planted()
                                 .ping_pong("one_way_time", line(2e-6, 1e9), "off_node")
                                 .ping_pong("one_way_time", line(3e-7, 8e9), "on_node")
                                 .fit();
  EXPECT_NEAR(cost_on(fitted, 3, 3, 8000).time, 1.3e-6, 1e-12);
  EXPECT_NEAR(cost_on(fitted, 3, 4, 8000).time, 10e-6, 1e-12);
}

TEST(Calibrate, PoolsPairsWithinAHostThatDiffer) {
  const auto within = [](const std::string& name, double latency) {
    return Input{name, Planted().ping_pong("one_way_time", line(latency, 8e9), "on_node").result};
  };
  EXPECT_TRUE(notes(fit({within("numa", 2e-7), within("sockets", 7e-7)}, {}, {.hosts = 2}),
                    "numa and sockets disagree"));
}

TEST(Calibrate, TakesOtherBuffersOnlyIfThereIsNoPlainPingPong) {
  const results::Key device{"ping_pong", "device_to_device", "", 2, 0, "one_way_time"};
  const Calibration both =
      Planted().add(device, line(9e-6, 1e9)).ping_pong("one_way_time", line(2e-6, 1e9)).fit();
  EXPECT_NEAR(cost_on(both, 3, 4, 8000).time, 10e-6, 1e-12);
  EXPECT_TRUE(notes(both, "device_to_device are left out"));
  const Calibration alone = Planted().add(device, line(9e-6, 1e9)).fit();
  EXPECT_NEAR(cost_on(alone, 3, 4, 8000).time, 17e-6, 1e-12);
  EXPECT_TRUE(notes(alone, "those of device_to_device"));
}

TEST(Calibrate, RefusesInputsThatDisagreeOrHaveNoTimes) {
  const Input quick{"quick", Planted().ping_pong("one_way_time", line(3e-7, 8e9)).result};
  const Input slow{"slow", Planted().ping_pong("one_way_time", line(2e-6, 1e9)).result};
  EXPECT_TRUE(test::contains(test::refusal([&] {
                               fit({quick, slow}, {});
                             }),
                             "quick and slow disagree: at 8 B they give 301 ns and 2.01 us"));
  EXPECT_TRUE(test::contains(test::refusal([] { Planted().ping_pong("gap", line(1, 1)).fit(); }),
                             "planted: no point-to-point time"));
  EXPECT_TRUE(
      test::contains(test::refusal([&] { fit({quick}, {}, {.hosts = 0}); }), "--hosts must be"));
}

}  // namespace
}  // namespace mpitwin::calibrate
