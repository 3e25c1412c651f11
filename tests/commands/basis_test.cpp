#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/topology/read.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

class Basis : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  /// From a ping-pong of up to 8 KiB at 1 GB/s, on four racks of four hosts.
  std::string guessed_twin(const std::vector<std::string>& options = {}) const {
    std::vector<std::string> words{
        "calibrate",
        scratch_.write("osu.out",
                       "# OSU MPI Latency Test v7.4\n# Size Avg Latency(us)\n"
                       "0 1\n8 1.008\n1024 2.024\n2048 3.048\n4096 5.096\n8192 9.192\n"),
        "--topology",
        scratch_.write("racks.conf",
                       "SwitchName=rack-0 Nodes=n[0-3]\nSwitchName=rack-1 Nodes=n[4-7]\n"
                       "SwitchName=rack-2 Nodes=n[8-11]\nSwitchName=rack-3 Nodes=n[12-15]\n"
                       "SwitchName=core Switches=rack-[0-3]\n"),
        "--out",
        scratch_.path("twin.xml")};
    words.insert(words.end(), options.begin(), options.end());
    EXPECT_TRUE(exits(mpitwin(words), 0));
    return scratch_.path("twin.xml");
  }

  /// From a ping-pong and a model of every level of two racks, and whatever `more` adds.
  std::string measured_twin(const std::string& more) const {
    const std::string cluster = source_path("platforms/two_racks.xml");
    const std::string sizes = "sizes = [8, '1KiB', '256KiB', '1MiB']\n";
    results::save(run_scenario("[[kernel]]\nname = 'ping_pong'\n" + sizes +
                                   "[[kernel]]\nname = 'p2p_model'\nrefine = 0\n" + sizes + more,
                               {"--platform", cluster}),
                  scratch_.path("measured.json"));
    EXPECT_TRUE(exits(mpitwin({"calibrate", scratch_.path("measured.json"), "--topology", cluster,
                               "--out", scratch_.path("twin.xml")}),
                      0));
    return scratch_.path("twin.xml");
  }

  static std::string basis_on(const std::string& twin, const std::string& scenario,
                              std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--platform", twin});
    const auto grounds = run_scenario(scenario, options).series.at(0).grounds;
    return grounds ? results::basis_text({grounds->basis, grounds->reason}) : "none";
  }
  static std::string ping_pong(const std::string& keys) {
    return "[[kernel]]\nname = 'ping_pong'\nrepetitions = 3\n" + keys;
  }
  static std::string collective(int ranks) {
    return "ranks = " + std::to_string(ranks) +
           "\n[[kernel]]\nname = 'collective'\npatterns = ['dissemination']\nsizes = '1KiB'\n"
           "repetitions = 1";
  }

  static process::Captured exec(const std::string& platform, int ranks, int ranks_per_host,
                                const std::string& job) {
    return mpitwin({"exec", "--platform", platform, "--launches", "1", "--ranks",
                    std::to_string(ranks), "--set",
                    "ranks_per_host=" + std::to_string(ranks_per_host), "--",
                    built_with("smpicc", "footprint.c"), job});
  }

  Scratch scratch_;
};

TEST_F(Basis, FollowsTheSizeAndPathOfAPingPong) {
  const std::string twin = guessed_twin();
  EXPECT_EQ(basis_on(twin, ping_pong("sizes = '1KiB'")), "fitted");
  EXPECT_EQ(basis_on(twin, ping_pong("sizes = '3KiB'")), "interpolated");
  EXPECT_EQ(basis_on(twin, ping_pong("sizes = '1MiB'")), "extrapolated (size)");
  EXPECT_EQ(basis_on(twin, ping_pong("sizes = '1KiB'\npair = [0, 4]")), "assumed (uplinks)");
  EXPECT_EQ(basis_on(twin, "ranks_per_host = 2\n" + ping_pong("sizes = 8")), "assumed (on_node)");
  EXPECT_EQ(basis_on(source_path("platforms/flat.xml"), ping_pong("sizes = 8")), "none");
}

TEST_F(Basis, FollowsTheHostsOfACollective) {
  const std::string twin = guessed_twin();
  EXPECT_EQ(basis_on(twin, collective(2)), "interpolated");
  EXPECT_EQ(basis_on(twin, collective(4)), "extrapolated (hosts)");
  EXPECT_EQ(basis_on(twin, collective(8)), "assumed (uplinks)");
}

TEST_F(Basis, OnePairMeasuresAnUplinkOnlyForOnePair) {
  const std::string twin = measured_twin("");
  EXPECT_EQ(basis_on(twin, ping_pong("sizes = '1KiB'\npair = [0, 4]")), "fitted");
  EXPECT_EQ(basis_on(twin, collective(5)), "extrapolated (hosts)");
  EXPECT_EQ(basis_on(twin, collective(8)), "assumed (uplinks)");
}

TEST_F(Basis, AnEditCountsOnlyWhereMessagesCrossIt) {
  const std::string twin = measured_twin("[[kernel]]\nname = 'saturation'");
  EXPECT_EQ(basis_on(twin, collective(8)), "interpolated");
  EXPECT_EQ(basis_on(twin, collective(8), {"--set", "uplink.bandwidth=1x"}), "interpolated");
  EXPECT_EQ(basis_on(twin, collective(4), {"--set", "uplink.bandwidth=2x"}), "interpolated");
  EXPECT_EQ(basis_on(twin, collective(8), {"--set", "uplink.bandwidth=2x"}),
            "assumed (edited links)");
  EXPECT_EQ(basis_on(twin, collective(12), {"--set", "racks=3"}), "extrapolated (hosts)");
}

TEST_F(Basis, ATwinOfFormat1HasOneToo) {
  const std::string twin = source_path("tests/samples/twin_v1.xml");
  EXPECT_EQ(basis_on(twin, ping_pong("sizes = '1KiB'")), "fitted");
  EXPECT_EQ(basis_on(twin, ping_pong("sizes = '2MiB'")), "extrapolated (size)");
  EXPECT_EQ(basis_on(twin, ping_pong("sizes = 8"), {"--set", "latency=2x"}),
            "assumed (edited links)");
}

TEST_F(Basis, OfAProgramFollowsWhatItSent) {
  const std::string twin = guessed_twin();
  EXPECT_TRUE(contains(exec(twin, 16, 1, "small").output, "; basis: interpolated, expected error"));
  EXPECT_TRUE(
      contains(exec(twin, 16, 1, "large").output, "; basis: extrapolated (size), expected error"));
  EXPECT_TRUE(contains(exec(twin, 16, 1, "far").output, "; basis: assumed (uplinks)\n"));
  EXPECT_TRUE(contains(exec(twin, 2, 2, "small").output, "; basis: assumed (on_node)\n"));
  EXPECT_TRUE(
      contains(exec(twin, 4, 1, "barrier").output, "; basis: assumed (algorithm), expected error"));
  EXPECT_TRUE(
      contains(exec(twin, 2, 1, "barrier").output, "; basis: interpolated, expected error"));
  EXPECT_FALSE(contains(exec(source_path("platforms/flat.xml"), 2, 1, "small").output, "basis"));
}

TEST_F(Basis, RanksShareCoresOnlyWhereAHostIsKnownToLackThem) {
  const auto seconds_on = [](const std::string& platform) {
    return run_time_of(exec(platform, 8, 8, "compute"));
  };
  EXPECT_NEAR(seconds_on(guessed_twin()), 1, 0.05);
  EXPECT_NEAR(seconds_on(guessed_twin({"--cores", "2"})), 4, 0.05);
  EXPECT_NEAR(seconds_on(guessed_twin({"--cores", "1"})), 8, 0.05);
  EXPECT_NEAR(seconds_on(source_path("tests/samples/twin_v1.xml")), 1, 0.05);
  std::string plain = read_file(source_path("platforms/two_racks.xml"));
  EXPECT_NEAR(seconds_on(scratch_.write("unsaid.xml", plain)), 1, 0.05);
  plain.insert(plain.find("speed="), "core=\"1\" ");
  EXPECT_NEAR(seconds_on(scratch_.write("said.xml", plain)), 8, 0.05);
}

TEST_F(Basis, OversubscriptionSetsUplinksThatASweepShowsAsTheyAre) {
  const std::string twin = guessed_twin({"--oversubscription", "4:1"});
  const topology::Topology tree = topology::load(twin);
  EXPECT_NEAR(tree.link(tree.switch_at(1).uplinks.at(0)).bandwidth, 1e9, 1e6);

  const auto sweep =
      mpitwin({"sweep", scratch_.write("s.toml", collective(8)), "--platform", twin, "--launches",
               "1", "--vary", "uplink.bandwidth=1x,4x", "--out", scratch_.path("out")});
  ASSERT_TRUE(exits(sweep, 0));
  EXPECT_TRUE(contains(sweep.errors, "uplink.bandwidth=4x is 4 GB/s, 1:1, assumed"));
  const std::string csv = read_file(scratch_.path("out/sweep.csv"));
  EXPECT_TRUE(contains(csv, ",p50_high,algorithm,links,basis,expected_error\n"));
  EXPECT_TRUE(contains(csv, "=1x is 1 GB/s; 4:1; assumed,assumed,\n"));
  EXPECT_TRUE(
      contains(read_file(scratch_.path("out/report.html")), "(1x is 1 GB/s, 4:1, assumed)"));
  EXPECT_TRUE(exits(
      mpitwin({"calibrate", scratch_.path("osu.out"), "--oversubscription", "0", "--out", twin}),
      2));
}

}  // namespace
}  // namespace mpitwin::test
