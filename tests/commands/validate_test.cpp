#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/files.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

/// A table of what `plain_platform` takes, times `factor`.
std::string plain_time_table(double factor) {
  std::string text = "bytes,seconds\n";
  for (const double bytes : {8, 4096, 1048576})
    text += fmt::format("{},{}\n", bytes, factor * plain_time(bytes));
  return text;
}

TEST(ImportCommand, WarnsOfLostRowsAndKeepsAnEarlierResultOnFailure) {
  const Scratch scratch;
  const std::string out = scratch.path("out.json");
  const auto first =
      mpitwin({"import", scratch.write("a.csv", "size,us\n8,1.5\n16,timeout\n"), "--out", out});
  EXPECT_TRUE(exits(first, 0));
  EXPECT_TRUE(contains(first.errors, "a.csv:3: left out"));
  const auto second =
      mpitwin({"import", scratch.write("b.csv", "size,time\n8,2.5\n"), "--out", out});
  EXPECT_TRUE(exits(second, 2));
  EXPECT_TRUE(contains(second.errors, "--unit"));
  EXPECT_TRUE(
      contains(mpitwin({"show", out, "--csv"}).output, "ping_pong,,,2,8,one_way_time,s,1,1.5e-06"));
  EXPECT_TRUE(exits(mpitwin({"import", scratch.path("a.csv"), "--out", scratch.path("a.csv")}), 2));
}

TEST(ValidateCommand, ComparesTwoFilesWithoutASimulator) {
  const Scratch scratch;
  const std::string before = scratch.write("before.csv", plain_time_table(1));
  const std::string after = scratch.write("after.csv", plain_time_table(1.3));
  EXPECT_TRUE(exits(mpitwin({"validate", before, before}), 0));
  EXPECT_TRUE(exits(mpitwin({"validate", before, after}), 1));
  EXPECT_TRUE(exits(mpitwin({"validate", before, after, "--tolerance", "35"}), 0));
  EXPECT_TRUE(contains(mpitwin({"validate", before, after, "--csv"}).output, ",1.3,"));
  EXPECT_TRUE(
      exits(mpitwin({"validate", before, scratch.write("other.csv", "size,us\n1,1\n")}), 2));
  EXPECT_TRUE(exits(mpitwin({"validate", before}), 2));
}

TEST(ValidateCommand, OnlyHoldsExitsZero) {
  const Scratch scratch;
  const std::string noisy = scratch.write("noisy.csv", "run,size,us\n1,8,1\n2,8,2\n3,8,4\n");
  const std::string steady = scratch.write("steady.csv", "size,us\n8,2\n");
  const auto unsure = mpitwin({"validate", noisy, steady});
  EXPECT_TRUE(exits(unsure, 1));
  EXPECT_TRUE(contains(unsure.output, "is inconclusive"));
  const std::string more = scratch.write("more.csv", "size,us\n8,2\n16,3\n");
  EXPECT_TRUE(exits(mpitwin({"validate", more, steady}), 0));
  EXPECT_TRUE(exits(mpitwin({"validate", more, steady, "--strict"}), 1));
  EXPECT_TRUE(exits(mpitwin({"validate", noisy, noisy, "--strict"}), 0));
}

TEST(ValidateCommand, ReplaysImportedSeriesFromTheirKeys) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string platform = scratch.write("plain.xml", plain_platform(4));
  const std::string page = scratch.path("check.html");
  EXPECT_TRUE(exits(mpitwin({"validate", scratch.write("right.csv", plain_time_table(1)),
                             "--platform", platform, "--tolerance", "1"}),
                    0));
  EXPECT_TRUE(exits(mpitwin({"validate", scratch.write("slow.csv", plain_time_table(1.3)),
                             "--platform", platform, "--html", page}),
                    1));
  EXPECT_TRUE(contains(read_file(page), "The twin differs"));

  // Two rounds, in each of which every link carries one message.
  const std::string rounds = scratch.write(
      "rounds.csv", fmt::format("bytes,seconds\n1048576,{}\n", 2 * plain_time(1048576)));
  for (const auto& [ranks, status] : {std::pair("4", 0), std::pair("2", 1), std::pair("5", 2)}) {
    EXPECT_TRUE(exits(mpitwin({"validate", rounds, "--platform", platform, "--pattern",
                               "dissemination", "--ranks", ranks}),
                      status));
  }
}

TEST(ValidateCommand, ReplaysAStoredScenarioAndFailsAWrongPlatform) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string right = scratch.write("right.xml", plain_platform(4));
  const std::string scenario =
      scratch.write("s.toml",
                    "hosts = [\"n3\", \"n1\"]\n[[kernel]]\nname = \"collective\"\npatterns = "
                    "[\"ring\"]\nsizes = [\"1MiB\"]\n");
  const std::string measured = scratch.path("measured.json");
  ASSERT_TRUE(exits(mpitwin({"run", scenario, "--platform", right, "--out", measured}), 0));
  EXPECT_TRUE(exits(mpitwin({"validate", measured, "--platform", right, "--tolerance", "0"}), 0));
  EXPECT_TRUE(exits(
      mpitwin({"validate", measured, "--platform", source_path("platforms/two_racks.xml")}), 1));
}

TEST(ValidateCommand, ReplaysEachLaunchOnTheHostsThatItDrew) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string scenario = scratch.write(
      "s.toml",
      "placement = 'random'\nlaunches = 5\n[[kernel]]\nname = 'collective'\n"
      "patterns = ['ring', 'binomial_broadcast']\nsizes = ['1MiB']\nrepetitions = 2\n");
  const std::string platform = source_path("platforms/two_racks.xml");
  const std::string measured = scratch.path("measured.json");
  ASSERT_TRUE(exits(mpitwin({"run", scenario, "--platform", platform, "--out", measured}), 0));
  EXPECT_TRUE(exits(
      mpitwin({"validate", measured, "--platform", platform, "--strict", "--tolerance", "0"}), 0));
}

TEST(ReportCommand, DrawsNoPlatformThatTheRunWasNotOn) {
  REQUIRE_MPI();
  const Scratch scratch;
  const std::string result = scratch.path("r.json");
  ASSERT_TRUE(exits(mpitwin({"run", "scenarios/ping_pong.toml", "--backend", "mpi", "--set",
                             "sizes=8", "--set", "repetitions=2", "--out", result}),
                    0));
  ASSERT_TRUE(exits(mpitwin({"report", result, "--out", scratch.path("r.html")}), 0));
  EXPECT_FALSE(contains(read_file(scratch.path("r.html")), "The hierarchy"));
}

TEST(ReportCommand, ComparesAMeasurementWithItsSimulation) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string scenario =
      scratch.write("s.toml", "ranks = 2\n[[kernel]]\nname = \"ping_pong\"\nsizes = [8, 4096]\n");
  const std::string simulated = scratch.path("sim.json");
  ASSERT_TRUE(exits(mpitwin({"run", scenario, "--platform",
                             scratch.write("p.xml", plain_platform(2)), "--out", simulated}),
                    0));
  std::filesystem::remove(scratch.path("p.xml"));
  const std::string page = scratch.path("report.html");
  EXPECT_TRUE(exits(
      mpitwin({"report", simulated, scratch.write("m.csv", plain_time_table(1)), "--out", page}),
      0));
  EXPECT_TRUE(contains(read_file(page), "The twin holds: 2 of 2"));
}

}  // namespace
}  // namespace mpitwin::test
