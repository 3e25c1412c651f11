#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/twin.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

class Congestion : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  /// Hosts have 1 GB/s, and every link takes 1 us.
  static topology::Topology two_racks(int hosts_per_rack, double uplink) {
    return topology::racks(2, hosts_per_rack, {.link = {1e9, 1e-6}}, {uplink, 1e-6});
  }

  std::string scenario(const topology::Topology& platform, const std::string& keys,
                       const std::string& top = "") const {
    return fmt::format("platform = '{}'\n{}\n[[kernel]]\nname = 'congestion'\n{}\n",
                       scratch_.write("platform.xml", topology::to_simgrid_xml(platform)), top,
                       keys);
  }

  results::Result run(const topology::Topology& platform, const std::string& keys,
                      const std::string& top = "") const {
    return run_scenario(scenario(platform, keys, top));
  }

  process::Captured try_to_run(const std::string& toml) const {
    return mpitwin(
        {"run", scratch_.write("scenario.toml", toml), "--out", scratch_.path("out.json")});
  }

  /// The victims lie in different racks, and so do the hub and its `flows` senders.
  results::Result run_behind_flows(const topology::Topology& platform, int flows,
                                   const std::string& keys) const {
    std::string hosts = "'node-0', 'node-8', ";
    for (int flow = 1; flow <= flows; ++flow) hosts += fmt::format("'node-{}', ", flow);
    return run(platform, "placement = 'contiguous'\ncongestor_share = 0.99\nprobe = false\n" + keys,
               fmt::format("ranks = {}\nhosts = [{}'node-9']", flows + 3, hosts));
  }

  /// NaN if there is no such series.
  static double mean_of(const results::Result& result, const std::string& variant,
                        const std::string& metric) {
    const auto found = std::ranges::find_if(result.series, [&](const results::Series& series) {
      return series.key.variant == variant && series.key.metric == metric;
    });
    return found == result.series.end() ? NAN : found->merged().mean();
  }

  static bool says(const results::Result& result, const std::string& words) {
    return std::ranges::any_of(result.notes, [&](const results::Note& note) {
      return note.text.find(words) != std::string::npos;
    });
  }

  Scratch scratch_;
};

TEST_F(Congestion, WithNoSharedLinkThereIsNoImpactAndItSaysSo) {
  const auto result = run(topology::flat(15), "rings = 3");
  for (const char* victim : {"ring_latency", "ring_bandwidth_sync", "allreduce"}) {
    EXPECT_NEAR(mean_of(result, victim, "impact"), 1, 0.02) << victim;
    EXPECT_NEAR(mean_of(result, victim, "impact_p99"), 1, 0.02) << victim;
  }
  EXPECT_TRUE(says(result, "share no link"));
  EXPECT_FALSE(says(result, "CPU contention"));

  const auto& roles = result.tables_named("congestion", "roles").at(0)->text_column("role");
  for (const char* role : {"victim", "alltoall", "incast", "put_incast", "get_broadcast"}) {
    EXPECT_EQ(std::ranges::count(roles, role), 3) << role;
  }
  for (const results::Series& loaded : result.series) {
    if (loaded.key.metric != "loaded") continue;
    results::Key isolated = loaded.key;
    isolated.metric = "isolated";
    EXPECT_NEAR(loaded.merged().median() / median_of(result, isolated), 1, 0.02)
        << results::describe(loaded.key);
  }
}

TEST_F(Congestion, IsolatedTestsTakeWhatTheLinksAllow) {
  const auto result = run_scenario(
      fmt::format("platform = '{}'\n[[kernel]]\nname = 'congestion'\nmode = 'isolated'\nrings = 2",
                  scratch_.write("plain.xml", plain_platform(5))));
  EXPECT_NEAR(mean_of(result, "ring_latency", "isolated") / plain_time(16), 1, 0.05);
  // In SMPI, flushes to one target wait for each other.
  EXPECT_NEAR(mean_of(result, "get_latency", "isolated") / plain_time(16), 1.5, 0.51);
  EXPECT_NEAR(mean_of(result, "put_bandwidth", "isolated_bandwidth"), 0.75e9, 0.25e9);
  for (const char* test : {"ring_bandwidth", "ring_bandwidth_sync", "natural_ring_bandwidth"}) {
    EXPECT_NEAR(mean_of(result, test, "isolated_bandwidth"), 1e9, 0.05e9) << test;
  }
  EXPECT_GE(mean_of(result, "allreduce", "isolated"), 2 * plain_time(8));
  EXPECT_GE(mean_of(result, "alltoall", "isolated"), plain_time(4 * 4096) * 0.99);
  EXPECT_TRUE(std::isnan(mean_of(result, "allreduce", "loaded")));
}

TEST_F(Congestion, AFlowBehindKGreedyOnesSlowsByKPlusOne) {
  for (const char* congestor : {"incast", "put_incast", "get_broadcast", "broadcast"}) {
    for (const int flows : {1, 3, 7}) {
      const auto result = run_behind_flows(
          two_racks(8, 1e9), flows,
          fmt::format("victims = ['ring_bandwidth']\ncongestors = ['{}']\nrepetitions = 8",
                      congestor));
      EXPECT_NEAR(mean_of(result, "ring_bandwidth", "impact") / (flows + 1), 1, 0.05)
          << congestor << flows;
      EXPECT_NEAR(mean_of(result, congestor, "throughput") * (flows + 1), 1e9, 0.1e9)
          << congestor << flows;
      EXPECT_FALSE(says(result, "share no link"));
    }
  }
}

TEST_F(Congestion, TheImpactGrowsWithOversubscription) {
  double before = 0;
  for (const double ratio : {1, 4, 8, 16}) {
    const auto result = run(two_racks(16, 16e9 / ratio),
                            "victims = ['ring_bandwidth_sync']\nrepetitions = 8\nprobe = false\n"
                            "placement = 'interleaved'");
    const double impact = mean_of(result, "ring_bandwidth_sync", "impact");
    EXPECT_GT(impact, before + 0.05) << ratio;
    before = impact;
  }
}

TEST_F(Congestion, SmallMessagesWaitInQueuesWhereThePlatformHasThem) {
  const std::string keys = "victims = ['ring_latency']\ncongestors = ['incast']\nrepetitions = 4";
  topology::Topology platform = two_racks(8, 1e9);
  const auto without = run_behind_flows(platform, 3, keys);
  EXPECT_LT(mean_of(without, "ring_latency", "impact"), 1.05);
  EXPECT_TRUE(says(without, "no queues"));

  // One direction of a round trip waits behind three windows.
  twin::write_twin({.queues = twin::QueueLimits{.flow_bytes = 20e3}}, platform);
  platform.config["smpi/async-small-thresh"] = "1024";
  const auto with = run_behind_flows(platform, 3, keys);
  EXPECT_NEAR(mean_of(with, "ring_latency", "isolated"), 4e-6, 0.2e-6);
  EXPECT_NEAR(mean_of(with, "ring_latency", "loaded"), 4e-6 + 60e-6 / 2, 2e-6);
  EXPECT_FALSE(says(with, "no queues"));
}

// Three flows cross the uplink to a hub that two more reach within its rack. With equal windows
// they get 1/6 each, because they wait in both queues, and leave the victim half of the uplink.
TEST_F(Congestion, AFlowThatWaitsInTwoQueuesGetsLessThanOneThatWaitsInOne) {
  topology::Topology platform = two_racks(8, 1e9);
  twin::write_twin({.queues = twin::QueueLimits{.flow_bytes = 20e3}}, platform);
  const auto result = run(
      platform,
      "placement = 'contiguous'\ncongestor_share = 0.99\nprobe = false\nrepetitions = 8\n"
      "victims = ['ring_bandwidth']\ncongestors = ['incast']",
      "ranks = 8\nhosts = ['node-0', 'node-8', 'node-1', 'node-2', 'node-3', 'node-10', 'node-11', "
      "'node-9']");
  EXPECT_NEAR(mean_of(result, "ring_bandwidth", "impact"), 2, 0.08);
}

TEST_F(Congestion, CalibrationRecoversPlantedQueues) {
  topology::Topology platform = topology::flat(10, {.link = {1e9, 1e-6}});
  twin::write_twin({.queues = twin::QueueLimits{100e-6, 20e3}}, platform);
  ASSERT_TRUE(
      exits(try_to_run(scenario(platform, "mode = 'probe'\n[[kernel]]\nname = 'ping_pong'")), 0));
  const std::string twin = scratch_.path("twin.xml");
  ASSERT_TRUE(exits(mpitwin({"calibrate", scratch_.path("out.json"), "--out", twin}), 0));
  const auto fitted =
      twin::read_terms(topology::parse(read_file(twin), twin)).queues.value_or(twin::QueueLimits{});
  EXPECT_NEAR(fitted.drain_time, 100e-6, 2e-6);
  EXPECT_NEAR(fitted.flow_bytes, 20e3, 0.4e3);
}

TEST_F(Congestion, TheProbeIsNotApplicableToFewNodes) {
  const auto result =
      run(topology::flat(1, {.cores = 2}), "mode = 'probe'", "ranks = 2\nranks_per_host = 2");
  EXPECT_TRUE(says(result, "at least 4 nodes"));
  EXPECT_TRUE(result.series.empty());
}

TEST_F(Congestion, CongestorsAloneFillTheirLinks) {
  const auto result =
      run(topology::flat(6, {.link = {1e9, 1e-6}}),
          "mode = 'congestors'\ncongestors = ['alltoall', 'incast']\nduration = '20ms'");
  EXPECT_NEAR(mean_of(result, "alltoall", "throughput"), 1e9, 0.02e9);
  EXPECT_NEAR(mean_of(result, "incast", "throughput"), 0.5e9, 0.01e9);
  EXPECT_EQ(result.series.size(), 2);
}

TEST_F(Congestion, WorksFromFourUnevenNodesAndRefusesThree) {
  const std::string uneven = scenario(topology::flat(4, {.cores = 2}), "rings = 2",
                                      "ranks = 7\nranks_per_host = 2\nlaunches = 3");
  ASSERT_TRUE(exits(try_to_run(uneven), 0));
  const auto table = mpitwin({"show", scratch_.path("out.json"), "--gpcnet"});
  EXPECT_TRUE(contains(table.output, "RR Two-sided BW+Sync (131072 B) | 1.0X [1.00, 1.00]"));
  EXPECT_TRUE(contains(table.output, "run only alltoall"));

  const auto three = try_to_run(scenario(topology::flat(3), ""));
  EXPECT_TRUE(exits(three, 2));
  EXPECT_TRUE(contains(three.errors, "at least 4 nodes"));
  const auto five = try_to_run(scenario(topology::flat(5), "congestors = ['incast', 'alltoall']"));
  EXPECT_TRUE(exits(five, 2));
  EXPECT_TRUE(contains(five.errors, "at least 6 nodes"));
}

TEST(CongestionOnRealMpi, EveryTestDeliversItsPayloadUnderLoad) {
  REQUIRE_MPI();
  const auto result = run_scenario(
      "ranks = 5\n[[kernel]]\nname = 'congestion'\nnode_per_rank = true\ncongestor_share = 0.4\n"
      "repetitions = 2\nsamples = 2\nwindow = 3\nbandwidth_size = '9kB'\ncongestor_window = 4\n"
      "victims = ['ring_latency', 'get_latency', 'ring_bandwidth', 'put_bandwidth', "
      "'ring_bandwidth_sync', 'natural_ring_bandwidth', 'allreduce', 'alltoall']",
      {"--backend", "mpi"});
  int loaded = 0;
  for (const results::Series& series : result.series) {
    if (series.key.metric != "loaded") continue;
    ++loaded;
    EXPECT_EQ(series.merged().count(), 3 * 2 * 2) << series.key.variant;
  }
  EXPECT_EQ(loaded, 8);
}

}  // namespace
}  // namespace mpitwin::test
