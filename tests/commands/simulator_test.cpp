#include "mpitwin/base/error.hpp"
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
