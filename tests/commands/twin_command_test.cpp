#include "mpitwin/base/files.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

TEST(TwinCommand, TheTwinOfASimulatedClusterHoldsWithinThreePercent) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const process::Captured run = mpitwin({"twin", "--backend", "sim", "--launches", "1",
                                         "--tolerance", "3", "--out", scratch.path("t")});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_TRUE(contains(run.output, "The twin holds"));
  EXPECT_TRUE(contains(read_file(scratch.path("t/report.html")), "binomial_broadcast"));
}

TEST(TwinCommand, FillsHostsTooAndValidateAgreesLater) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const process::Captured run =
      mpitwin({"twin", "--backend", "sim", "--platform", "platforms/multi_core.xml", "--ranks", "8",
               "--launches", "1", "--out", scratch.path("t")});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_TRUE(contains(run.output, "alltoall, 32 ranks at 96 B to 6 KiB"));
  const process::Captured later = mpitwin(
      {"validate", scratch.path("t/validation.json"), "--platform", scratch.path("t/twin.xml")});
  EXPECT_TRUE(exits(later, 0));
  EXPECT_TRUE(contains(run.output, later.output));
}

TEST(TwinCommand, FewRanksGoToDifferentHosts) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string scenario = scratch.write(
      "s.toml", "[[kernel]]\nname = 'ping_pong'\nsizes = [8, 4096, 65536]\nrepetitions = 3");
  EXPECT_TRUE(exits(
      mpitwin({"twin", "--backend", "sim", "--platform", "platforms/multi_core.xml", "--ranks", "2",
               "--calibration", scenario, "--validation", scenario, "--out", scratch.path("t")}),
      0));
  EXPECT_TRUE(contains(read_file(scratch.path("t/calibration.json")), "off_node"));
}

TEST(InitCommand, WritesAScenarioThatRunsAndNeverReplacesOne) {
  const Scratch scratch;
  ASSERT_TRUE(exits(mpitwin({"init", scratch.path("s.toml")}), 0));
  EXPECT_TRUE(exits(mpitwin({"init", scratch.path("s.toml")}), 2));
  for (const auto& [backend, program] :
       {std::pair{"sim", "mpitwin-smpi"}, {"mpi", "mpitwin-mpi"}}) {
    const process::Captured run = mpitwin({"run", scratch.path("s.toml"), "--backend", backend,
                                           "--ranks", "2", "--out", scratch.path("r")});
    EXPECT_TRUE(exits(run, has_program(program) ? 0 : 2));
    EXPECT_TRUE(contains(run.errors, has_program(program) ? "9 series" : "was built without"));
  }
}

}  // namespace
}  // namespace mpitwin::test
