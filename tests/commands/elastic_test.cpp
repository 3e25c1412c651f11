#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/commands.hpp"
#include "support/emulation.hpp"

namespace mpitwin::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ElasticKernel : public testing::Test {
 protected:
  static std::string scenario(const std::string& keys) {
    return "[[kernel]]\nname = \"elastic\"\nrepetitions = 1\niterations = 3\n" + keys;
  }
  results::Result run(const std::string& keys, std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.end(), {"--platform", platform});
    return run_scenario(scenario(keys), arguments);
  }
  static std::string notes_of(const results::Result& result) {
    std::string text;
    for (const results::Note& note : result.notes) text += note.text + '\n';
    return text;
  }
  static const results::Table& resizes_of(const results::Result& result) {
    return *result.tables_named("elastic", "resizes").at(0);
  }

  const Scratch directory;
  const std::string platform = directory.write("platform.xml", plain_platform(8));
  const std::string up_and_down = "schedule = [2, 5, 8, 3, 6, 2]\ndata = \"64KiB\"\n";
};

TEST_F(ElasticKernel, ASimulationRunsAScheduleWhateverRanksSays) {
  REQUIRE_SIMGRID();
  const results::Result result = run(up_and_down);
  EXPECT_THAT(notes_of(result), HasSubstr("bit for bit"));
  EXPECT_THAT(notes_of(result), HasSubstr("cost of a spawn is assumed"));
  EXPECT_THAT(resizes_of(result).text_column("freed_hosts"),
              ElementsAre("", "", "n3 n4 n5 n6 n7", "", "n2 n3 n4 n5"));
  for (const char* ranks : {"1", "3", "8"}) {
    EXPECT_EQ(resizes_of(run(up_and_down, {"--ranks", ranks})).numbers, resizes_of(result).numbers);
  }
}

TEST_F(ElasticKernel, SimulatedTimesFollowFromThePlatform) {
  REQUIRE_SIMGRID();
  std::string xml = plain_platform(2);
  xml.insert(xml.find("<cluster"),
             "<zone id=\"top\" routing=\"Full\"><prop id=\"mpitwin/spawn\" "
             "value=\"1 0.4 0.1 9 0.25 0 0 0\"/>");
  xml.insert(xml.find("</platform>"), "</zone>");
  const results::Result result =
      run_scenario(scenario("schedule = [1, 2]\ndata = \"8MiB\"\ncell_time = \"100ns\"\n"),
                   {"--platform", directory.write("learnt.xml", xml)});
  const auto median = [&result](const char* metric) {
    return median_of(result, {"elastic", "spawn", "1 to 2", 2, 8 * MiB, metric});
  };
  const double moving = plain_time(4 * MiB);
  const double saved = 100e-9 * MiB / 2;
  EXPECT_NEAR(median("spawn_time"), 1.5, 1e-3);
  EXPECT_NEAR(median("scale_out_time"), 1.75, 1e-3);
  EXPECT_NEAR(median("redistribution_time"), moving, 0.03 * moving);
  EXPECT_NEAR(median("break_even"), (1.75 + moving) / saved, 1);
  EXPECT_THAT(resizes_of(result).number_column("moved_bytes"), ElementsAre(4 * MiB));
  EXPECT_THAT(notes_of(result), testing::Not(HasSubstr("assumed")));
}

TEST_F(ElasticKernel, APoolFreesNoHost) {
  REQUIRE_SIMGRID();
  const results::Result result =
      run("schedule = [2, 4, 1]\nsource = \"pool\"\n"
          "hosts = [\"n0\", \"n1\", \"n7\", \"n7\"]\n");
  EXPECT_THAT(resizes_of(result).text_column("new_hosts"), ElementsAre("n7 n7", ""));
  EXPECT_THAT(resizes_of(result).text_column("freed_hosts"), ElementsAre("", ""));
  EXPECT_THAT(notes_of(result), HasSubstr("frees no host"));
}

TEST_F(ElasticKernel, OtherKernelsKeepTheirRanks) {
  REQUIRE_SIMGRID();
  const results::Result result =
      run("[[kernel]]\nname = \"collective\"\npatterns = \"barrier\"\nrepetitions = 2\n",
          {"--ranks", "6"});
  EXPECT_GT(median_of(result, {"collective", "barrier", "", 6, 0, "completion_time"}), 0);
  EXPECT_EQ(resizes_of(result).rows(), 2U);
}

TEST_F(ElasticKernel, BadKeysAreRefusedWithTheirLine) {
  REQUIRE_SIMGRID();
  for (const char* keys : {"schedule = [2, 0]", "source = \"fork\"", "hosts = [\"n0\"]"}) {
    const auto ran = mpitwin({"run", directory.write("bad.toml", scenario(keys)), "--platform",
                              platform, "--out", directory.path("out.json")});
    EXPECT_TRUE(exits(ran, 2));
    EXPECT_THAT(ran.errors, HasSubstr("bad.toml:5"));
  }
}

TEST_F(ElasticKernel, RealMpiGivesTheRightAnswerFromEitherSource) {
  REQUIRE_MPI();
  for (const std::string source : {"auto", "pool"}) {
    const results::Result result = run_scenario(
        scenario(up_and_down), {"--backend", "mpi", "--set", "elastic.source=" + source});
    const bool spawns =
        source == "auto" && result.provenance.mpi_library.starts_with("Open MPI v4");
    EXPECT_THAT(notes_of(result), HasSubstr("bit for bit"));
    EXPECT_THAT(resizes_of(result).number_column("to"), ElementsAre(5, 8, 3, 6, 2));
    EXPECT_EQ(resizes_of(result).text_column("source").at(0), spawns ? "spawn" : "pool");
  }
}

TEST_F(ElasticKernel, EmulatedRanksLandOnTheHostsNamed) {
  REQUIRE_EMULATION();
  const results::Result result =
      run(up_and_down + R"(hosts = ["n0", "n1", "n7", "n5", "n5", "n2", "n1", "n3"])",
          {"--backend", "emu"});
  EXPECT_THAT(resizes_of(result).text_column("new_hosts"),
              ElementsAre("n7 n5 n5", "n2 n1 n3", "", "n5 n5 n2", ""));
  if (resizes_of(result).text_column("source").at(0) == "pool") return;
  EXPECT_THAT(resizes_of(result).text_column("freed_hosts"),
              ElementsAre("", "", "n2 n3 n5", "", "n2 n5 n7"));
}

TEST_F(ElasticKernel, AFreedEmulatedHostHasNoRankLeft) {
  REQUIRE_EMULATION();
  const auto ran =
      mpitwin({"exec", "--backend", "emu", "--platform", platform, "--ranks", "2", "--launches",
               "1", "--", process::find_sibling("spawning_tests").value(),
               "--gtest_filter=*AFreedHost*", "--gtest_color=no"},
              {{"MPITWIN_TEST_EMULATED", "1"}});
  if (ran.output.starts_with("skipped")) GTEST_SKIP() << ran.output;
  EXPECT_TRUE(exits(ran, 0));
  EXPECT_THAT(ran.output, HasSubstr("OK ] Spawning.AFreedHost"));
}

}  // namespace
}  // namespace mpitwin::test
