#include <gmock/gmock.h>

#include <set>

#include "mpitwin/results/json.hpp"
#include "mpitwin/results/placements.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

/// Two racks of two hosts: a short message takes 2 us within a rack, and 22 us between them.
class TwoSmallRacks : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_SIMGRID();
    platform = scratch.write("racks.conf",
                             "SwitchName=a Nodes=a[0-1]\nSwitchName=b Nodes=b[0-1]\n"
                             "SwitchName=top Switches=a,b\n");
  }

  std::vector<std::string> with_links(std::vector<std::string> words) const {
    words.insert(words.begin(), {"--platform", platform, "--set", "bandwidth=1GBps", "--set",
                                 "host.latency=1us", "--set", "uplink.latency=10us"});
    return words;
  }

  static double time_between(const std::vector<std::string>& hosts, double bytes) {
    return (hosts.at(0)[0] == hosts.at(1)[0] ? 2e-6 : 22e-6) + bytes / 1e9;
  }

  /// Each launch took the time of the hosts that the result gives for it, and these differ.
  static void expect_times_follow_placements(const results::Result& result, double bytes) {
    const auto placements = results::placements_of(result);
    const std::vector<double> times = result.series.at(0).launch_medians();
    ASSERT_EQ(placements.size(), 12U);
    ASSERT_EQ(times.size(), 12U);
    EXPECT_EQ(placements.front(), result.provenance.hosts);
    std::set<double> expected;
    for (std::size_t launch = 0; launch < times.size(); ++launch) {
      expected.insert(time_between(placements[launch], bytes));
      EXPECT_NEAR(times[launch], time_between(placements[launch], bytes), 3e-7);
    }
    EXPECT_EQ(expected.size(), 2U);
  }

  static constexpr const char* random_ping_pong =
      "ranks = 2\nlaunches = 12\nplacement = 'random'\n"
      "[[kernel]]\nname = 'ping_pong'\nsizes = 8\nrepetitions = 3";
  Scratch scratch;
  std::string platform;
};

TEST_F(TwoSmallRacks, RunTakesEditsOfThePlatformAndRecordsThem) {
  const results::Result result =
      run_scenario("[[kernel]]\nname = 'ping_pong'\nsizes = 1000000\npair = [0, 5]",
                   with_links({"--set", "racks=3", "--set", "uplink.bandwidth=0.5x"}));
  EXPECT_EQ(result.provenance.hosts.size(), 6U);
  EXPECT_NEAR(result.series.at(0).merged().median(), 22e-6 + 2e-3, 2e-6);
  EXPECT_EQ(result.provenance.settings.at("platform_edits"),
            "bandwidth=1GBps host.latency=1us uplink.latency=10us racks=3 uplink.bandwidth=0.5x");
}

TEST_F(TwoSmallRacks, RealMachinesCannotBeEdited) {
  REQUIRE_MPI();
  const process::Captured refused =
      mpitwin({"run", "scenarios/ping_pong.toml", "--backend", "mpi", "--set", "bandwidth=2x",
               "--out", scratch.path("r.json")});
  EXPECT_TRUE(exits(refused, 2));
  EXPECT_TRUE(contains(refused.errors, "bandwidth=2x changes the platform"));
}

TEST_F(TwoSmallRacks, RunDrawsARandomPlacementForEachLaunch) {
  expect_times_follow_placements(run_scenario(random_ping_pong, with_links({})), 8);
}

TEST_F(TwoSmallRacks, ExecDrawsARandomPlacementForEachLaunch) {
  const std::string out = scratch.path("r.json");
  std::vector<std::string> words =
      with_links({"--ranks", "2", "--launches", "12", "--set", "placement=random", "--no-compute",
                  "--out", out, "--", built_with("smpicc"), "send"});
  words.insert(words.begin(), "exec");
  ASSERT_TRUE(exits(mpitwin(words), 0));
  expect_times_follow_placements(results::load(out), 1e6);
}

TEST_F(TwoSmallRacks, CalibrationGivesEachLaunchToItsOwnPath) {
  const std::string measured = scratch.path("measured.json");
  const std::string twin = scratch.path("twin.xml");
  results::save(
      run_scenario(random_ping_pong, with_links({"--set", "sizes=8,1000,100000,1000000"})),
      measured);
  ASSERT_TRUE(exits(mpitwin({"calibrate", measured, "--topology", platform, "--out", twin}), 0));
  for (const auto& [hosts, time] :
       {std::pair("hosts=a0,a1", 2e-6), std::pair("hosts=a0,b0", 22e-6)}) {
    const results::Result predicted =
        run_scenario(random_ping_pong, {"--platform", twin, "--set", hosts, "--launches", "1"});
    EXPECT_NEAR(predicted.series.at(0).merged().median() / time, 1, 0.05) << hosts;
  }
}

TEST_F(TwoSmallRacks, DiagnosisBlamesAHostThatFewLaunchesHad) {
  const std::string measured = scratch.path("measured.json");
  const results::Result result = run_scenario(
      "ranks = 6\nlaunches = 6\nplacement = 'random'\n[[kernel]]\nname = 'pair_latency'\n"
      "[[fault]]\nhost = 'n5'\nslowdown = 8",
      {"--platform", scratch.write("plain.xml", plain_platform(16))});
  const auto launches =
      std::ranges::count_if(results::placements_of(result),
                            [](const auto& hosts) { return std::ranges::count(hosts, "n5") > 0; });
  ASSERT_THAT(launches, testing::AllOf(testing::Ge(1), testing::Le(3)));
  results::save(result, measured);
  const process::Captured diagnosis = mpitwin({"diagnose", measured});
  EXPECT_TRUE(exits(diagnosis, 1));
  EXPECT_TRUE(contains(diagnosis.output, "slow host n5"));
}

}  // namespace
}  // namespace mpitwin::test
