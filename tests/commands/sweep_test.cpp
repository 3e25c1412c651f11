#include <algorithm>
#include <filesystem>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

class SweepCommand : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  process::Captured sweep(const std::vector<std::string>& varied) const {
    scratch.write("p.xml", plain_platform(4));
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

TEST_F(SweepCommand, ASecondRunKeepsWhatIsDone) {
  ASSERT_TRUE(exits(sweep({"ranks=2"}), 0));
  const std::filesystem::path point =
      std::filesystem::directory_iterator(scratch.path("out/points"))->path();
  const auto written = last_write_time(point);
  ASSERT_TRUE(exits(sweep({"ranks=2,3"}), 0));
  EXPECT_EQ(last_write_time(point), written);
  EXPECT_EQ(cell(2, "set_ranks"), "3");
}

}  // namespace
}  // namespace mpitwin::test
