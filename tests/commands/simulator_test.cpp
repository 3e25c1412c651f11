#include "mpitwin/base/error.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

/// Of 8 bytes over 4 us and 25 MB/s, where SMPI's 16-byte envelope would add a seventh.
double slow_link_time(const topology::Props& config) {
  topology::Topology platform = topology::flat(2, {.link = {25e6, 2e-6}});
  platform.config = config;
  const Scratch scratch;
  const results::Result result =
      run_scenario("[[kernel]]\nname = 'ping_pong'\nsizes = [8]\nrepetitions = 2\n",
                   {"--platform", scratch.write("slow.xml", topology::to_simgrid_xml(platform))});
  return median_of(result, {"ping_pong", "", "off_node", 2, 8, "one_way_time"});
}

TEST(Simulator, AWrittenPlatformGivesExactlyLatencyPlusSizeOverBandwidth) {
  REQUIRE_SIMGRID();
  EXPECT_NEAR(slow_link_time({}), 4e-6 + 8 / 25e6, 2e-9);
}

TEST(Simulator, APlatformsOwnTablesHold) {
  REQUIRE_SIMGRID();
  EXPECT_NEAR(slow_link_time({{"smpi/lat-factor", "0:3"}}), 12e-6 + 24 / 25e6, 2e-9);
}

TEST(Simulator, NeutralOptionsLeaveAPlainPlatformExact) {
  REQUIRE_SIMGRID();
  EXPECT_NEAR(slow_link_time({{"network/bandwidth-factor", "1"}, {"network/model", "SMPI"}}),
              4e-6 + 8 / 25e6, 2e-9);
}

TEST(Simulator, LinkFactorsScaleAPlainPlatform) {
  REQUIRE_SIMGRID();
  EXPECT_NEAR(
      slow_link_time({{"network/bandwidth-factor", "0.5"}, {"network/latency-factor", "2"}}),
      8e-6 + 16 / 25e6, 2e-9);
}

TEST(Simulator, TakesEitherSpellingOfARenamedOption) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string scenario =
      scratch.write("s.toml", "[[kernel]]\nname = 'ping_pong'\nsizes = [8]\nrepetitions = 2\n");
  const auto time = [&](const std::string& name, const std::string& value, bool in_file) {
    std::string platform = plain_platform(2);
    std::vector<std::string> words{program_path("mpitwin-sim"), "--hostfile",
                                   scratch.write("hosts", "n0\nn1\n")};
    if (in_file) {
      platform.insert(platform.find("<cluster"),
                      "<config><prop value='" + value + "' id='" + name + "'/></config>");
    } else {
      words.insert(words.end(), {"--cfg", name + ':' + value});
    }
    const std::string result = scratch.path("result.json");
    words.insert(words.end(), {"--platform", scratch.write("p.xml", platform), "--",
                               program_path("mpitwin-smpi"), scenario, result});
    EXPECT_TRUE(exits(process::capture({words}), 0)) << name;
    return median_of(results::load(result), {"ping_pong", "", "off_node", 2, 8, "one_way_time"});
  };
  for (const bool in_file : {true, false}) {
    for (const char* name : {"smpi/lat-factor", "network/latency-factor"}) {
      EXPECT_NEAR(time(name, "3", in_file), 60e-6 + 8e-9, 2e-9) << name;
      EXPECT_NEAR(time(name, "0:5;10:3;100:7", in_file), 60e-6 + 24e-9, 2e-9) << name;
    }
    for (const char* name : {"smpi/bw-factor", "network/bandwidth-factor"}) {
      EXPECT_NEAR(time(name, "0.01", in_file), 20e-6 + 800e-9, 2e-9) << name;
      EXPECT_NEAR(time(name, "0:0.01", in_file), 20e-6 + 2400e-9, 2e-9) << name;
    }
  }
  for (const char* name : {"surf/precision", "precision/timing"})
    EXPECT_NEAR(time(name, "1e-12", false), plain_time(8), 2e-12) << name;
}

TEST(Simulator, TakesATorusThatLiesInNoZone) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  std::string platform = plain_platform(4);
  platform.insert(platform.find("radical"), "topology='TORUS' topo_parameters='2,2' ");
  platform.insert(platform.find("<cluster"), "<!-- no <zone> around this <cluster/> -->");
  const results::Result result =
      run_scenario("[[kernel]]\nname = 'ping_pong'\nsizes = [8]\nrepetitions = 2\n",
                   {"--platform", scratch.write("torus.xml", platform)});
  EXPECT_NEAR(median_of(result, {"ping_pong", "", "off_node", 2, 8, "one_way_time"}), 10e-6 + 8e-9,
              2e-9);
}

TEST(Simulator, AnotherModelKeepsItsOwnFactors) {
  REQUIRE_SIMGRID();
  EXPECT_NEAR(slow_link_time({{"network/model", "LV08"}}), 13.01 * 4e-6 + 24 / (0.97 * 25e6), 2e-9);
  EXPECT_NEAR(slow_link_time({{"network/model", "LV08"}, {"network/latency-factor", "2"}}),
              8e-6 + 24 / (0.97 * 25e6), 2e-9);
  EXPECT_NEAR(slow_link_time({{"host/model", "ptask_L07"}}), 4e-6 + 24 / 25e6, 2e-9);
}

TEST(Simulator, RefusesFactorsThatItsModelWouldIgnore) {
  REQUIRE_SIMGRID();
  EXPECT_THROW(slow_link_time({{"smpi/lat-factor", "0:3"}, {"network/model", "CM02"}}), RunError);
  EXPECT_THROW(slow_link_time({{"smpi/lat-factor", "0:3"}, {"network/latency-factor", "2"}}),
               RunError);
}

TEST(Simulator, NamesTheLineOfAnUnknownHost) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const auto run = process::capture(
      {{program_path("mpitwin-sim"), "--platform", scratch.write("p.xml", plain_platform(2)),
        "--hostfile", scratch.write("hosts", "n0\nn7\n"), "--", program_path("mpitwin-smpi")}});
  EXPECT_TRUE(exits(run, 2));
  EXPECT_TRUE(contains(run.errors, "hosts:2: the platform has no host 'n7'"));
}

}  // namespace
}  // namespace mpitwin::test
