#include <algorithm>
#include <filesystem>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/safekeeping.hpp"
#include "mpitwin/base/text.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

class SweepCommand : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  process::Captured sweep(const std::vector<std::string>& varied) const {
    scratch.write("p.xml", platform);
    std::vector<std::string> words{
        "sweep",
        scratch.write(
            "s.toml",
            "platform = 'p.xml'\nlaunches = 2\n[[kernel]]\nname = 'ping_pong'\nsizes = '1MiB'"),
        "--out", scratch.path("out")};
    for (const std::string& axis : varied) words.insert(words.end(), {"--vary", axis});
    return mpitwin(words);
  }
  std::string cell(std::size_t row, const std::string& column) const {
    const std::string csv = read_file(scratch.path("out/sweep.csv"));
    const auto heading = split(lines_of(csv).at(0), ',');
    return std::string(
        split(lines_of(csv).at(row), ',')
            .at(static_cast<std::size_t>(std::ranges::find(heading, column) - heading.begin())));
  }

  Scratch scratch;
  std::string platform = plain_platform(4);
};

TEST_F(SweepCommand, HalfTheBandwidthTakesTwiceTheTime) {
  const process::Captured run = sweep({"host.bandwidth=1x,4Gbps", "seed=1,2"});
  ASSERT_TRUE(exits(run, 0));
  EXPECT_NEAR(std::stod(cell(1, "p50")) / plain_time(MiB), 1, 0.002);
  EXPECT_NEAR(std::stod(cell(3, "p50_high")) / plain_time(2 * MiB), 1, 0.002);
  EXPECT_TRUE(contains(run.errors, "varying seed changed nothing"));
  EXPECT_FALSE(contains(run.errors, "varying host.bandwidth"));
  EXPECT_TRUE(contains(read_file(scratch.path("out/report.html")), "<svg"));
}

TEST_F(SweepCommand, TheReportFindsTheUneditedPlatformAmongTheValues) {
  const auto page = [this](const std::vector<std::string>& varied) {
    EXPECT_TRUE(exits(sweep(varied), 0));
    return read_file(scratch.path("out/report.html"));
  };
  EXPECT_TRUE(contains(page({"host.bandwidth=4Gbps,8Gbps", "hosts_per_rack=6,4"}),
                       "the 1.07 ms on the unedited platform"));
  EXPECT_TRUE(contains(page({"host.bandwidth=4Gbps,2Gbps"}), "No point has the unedited platform"));
}

TEST_F(SweepCommand, SurvivesAFailedPoint) {
  const process::Captured run = sweep({"ranks=2,99,4"});
  EXPECT_TRUE(exits(run, 3));
  EXPECT_TRUE(contains(run.errors, "ranks=99 failed: 99 ranks are too many"));
  EXPECT_EQ(cell(2, "status"), "failed");
  EXPECT_EQ(cell(3, "status"), "ok");
}

TEST_F(SweepCommand, AKeyThatNoPointTakesIsBadInput) {
  const process::Captured run = sweep({"szies=1,2"});
  EXPECT_TRUE(exits(run, 2));
  EXPECT_TRUE(contains(run.errors, "did you mean 'sizes'?"));
}

TEST_F(SweepCommand, AnEditedPlatformRunsAgain) {
  ASSERT_TRUE(exits(sweep({"ranks=2"}), 0));
  platform.replace(platform.find("1GBps"), 1, "2");
  ASSERT_TRUE(exits(sweep({"ranks=2"}), 0));
  EXPECT_NEAR(std::stod(cell(1, "p50")) / plain_time(MiB / 2.0), 1, 0.002);
}

TEST_F(SweepCommand, TheReportSaysHowItsNumbersCameAbout) {
  ASSERT_TRUE(exits(sweep({"seed=1,2"}), 0));
  const std::string page = read_file(scratch.path("out/report.html"));
  for (const char* part : {"The sweep is simulated", "varying seed changed nothing",
                           "--vary seed=1,2", "The hierarchy"})
    EXPECT_TRUE(contains(page, part));
}

TEST_F(SweepCommand, RealPointsRunAgainWhenAnythingThatDecidesThemChanges) {
  REQUIRE_MPI();
  // Every point fails at once, and leaves a file under its name.
  std::vector<std::string> words{"sweep", "scenarios/what_if.toml", "--vary", "ranks=99",
                                 "--out", scratch.path("out")};
  std::map<std::string, std::string> environment;
  const auto names_after = [&](std::vector<std::string> options) {
    options.insert(options.begin(), words.begin(), words.end());
    EXPECT_TRUE(contains(mpitwin(options, environment).errors, "99 ranks are too many"));
    return std::distance(std::filesystem::directory_iterator(scratch.path("out/points")), {});
  };
  EXPECT_EQ(names_after({"--backend", "emu"}), 1);
  EXPECT_EQ(names_after({"--backend", "emu", "--jobs", "2"}), 1);
  EXPECT_EQ(names_after({"--backend", "emu", "--emu", "slowdown=4"}), 2);

  const std::string program = scratch.write("ranks", "one build");
  words.insert(words.end(), {"--backend", "mpi", "--rank-program", program, "--hostfile",
                             scratch.write("hosts", "localhost\n")});
  EXPECT_EQ(names_after({}), 3);
  scratch.write("hosts", "localhost slots=2\n");
  EXPECT_EQ(names_after({}), 4);
  scratch.write("ranks", "another build");
  EXPECT_EQ(names_after({}), 5);
  environment["UNRELATED"] = "1";
  EXPECT_EQ(names_after({}), 5);
  environment["OMPI_MCA_btl"] = "tcp,self";
  EXPECT_EQ(names_after({}), 6);
  EXPECT_EQ(names_after({"--launcher-arg=a b"}), 7);
  EXPECT_EQ(names_after({"--launcher-arg=a", "--launcher-arg=b"}), 8);
}

TEST_F(SweepCommand, AnOutputDirectoryWithoutANameIsRefused) {
  const auto outcome =
      mpitwin({"sweep", "scenarios/what_if.toml", "--vary", "ranks=2", "--out", ""});
  EXPECT_TRUE(exits(outcome, 2));
  EXPECT_TRUE(contains(outcome.errors, "the output directory has no name"));
}

TEST_F(SweepCommand, ASecondRunKeepsWhatIsDone) {
  ASSERT_TRUE(exits(sweep({"ranks=2"}), 0));
  const std::filesystem::path point =
      std::filesystem::directory_iterator(scratch.path("out/points"))->path();
  const auto written = last_write_time(point);
  ASSERT_TRUE(exits(sweep({"ranks=2,3"}), 0));
  EXPECT_EQ(last_write_time(point), written);
  EXPECT_EQ(cell(2, "set_ranks"), "3");
}

TEST_F(SweepCommand, ADamagedPointRunsAgain) {
  ASSERT_TRUE(exits(sweep({"ranks=2"}), 0));
  const std::string point = std::filesystem::directory_iterator(scratch.path("out/points"))->path();
  const std::string whole = read_file(point);
  for (const std::string& damaged :
       {whole.substr(0, whole.size() / 2), std::string(), std::string(whole.size(), '\0')}) {
    write_file(point, damaged);
    const process::Captured again = sweep({"ranks=2"});
    ASSERT_TRUE(exits(again, 0));
    EXPECT_FALSE(contains(again.errors, "are kept"));
    EXPECT_NEAR(std::stod(cell(1, "p50")) / plain_time(MiB), 1, 0.002);
  }
}

TEST_F(SweepCommand, LeavesADirectoryAloneThatAnotherCommandWritesTo) {
  ASSERT_TRUE(exits(sweep({"ranks=2"}), 0));
  {
    const DirectoryLock other(scratch.path("out"));
    const process::Captured refused = sweep({"ranks=3"});
    EXPECT_TRUE(exits(refused, 2));
    EXPECT_TRUE(contains(refused.errors, "another mpitwin is writing here"));
    EXPECT_EQ(cell(1, "set_ranks"), "2");
  }
  EXPECT_TRUE(exits(sweep({"ranks=3"}), 0));
}

}  // namespace
}  // namespace mpitwin::test
