// Runs under limits, on a full disk, into closed pipes, and in long silence.
#include "mpitwin/results/json.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

class Adversity : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  std::vector<std::string> run_line(int ranks, const std::string& kernel) const {
    return {"run",        scratch.write("s.toml", "[[kernel]]\n" + kernel),
            "--platform", scratch.write("plain.xml", plain_platform(ranks)),
            "--out",      out};
  }

  std::vector<std::string> exec_line(int ranks, const std::string& job) const {
    return {"exec",
            "--platform",
            scratch.write("plain.xml", plain_platform(ranks)),
            "--launches",
            "1",
            "--timeout",
            "1",
            "--out",
            out,
            "--",
            built_with("smpicc"),
            job};
  }

  /// In `script`, "$@" is mpitwin with `arguments`.
  process::Captured in_shell(const std::string& script, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"bash", "-c", script, "bash", program_path("mpitwin")});
    return process::capture({arguments, {{"HOME", scratch.path()}}});
  }

  static constexpr const char* ping_pong = "name = 'ping_pong'\nsizes = 1000\nrepetitions = 3";
  Scratch scratch;
  std::string out = scratch.path("result.json");
};

TEST_F(Adversity, ManyRanksRunInLessAddressSpaceThanTheirUsualStacks) {
  EXPECT_TRUE(exits(in_shell(R"(ulimit -v 4000000; "$@")", run_line(1008, ping_pong)), 0));
}

TEST_F(Adversity, TooLittleAddressSpaceIsNamed) {
  for (const auto& line : {run_line(4000, ping_pong), exec_line(4000, "send")}) {
    const process::Captured refused = in_shell(R"(ulimit -v 1048576; "$@")", line);
    EXPECT_TRUE(exits(refused, 2));
    EXPECT_TRUE(contains(refused.errors, "the address-space limit (ulimit -v) of 1 GiB"));
    EXPECT_FALSE(contains(refused.errors, "acktrace"));
  }
}

TEST_F(Adversity, EagerMessagesFromSharedBuffersTakeNoMemory) {
  // Their copies would be 128 x 127 x 65,000 bytes, or all of the limit.
  const auto line = run_line(
      128, "name = 'collective'\npatterns = 'linear_alltoall'\nsizes = 65000\nrepetitions = 1");
  ASSERT_TRUE(exits(in_shell(R"(ulimit -v 1000000; "$@")", line), 0));
  EXPECT_NEAR(results::load(out).series.at(0).merged().median() / plain_time(127 * 65000), 1, 0.02);
}

TEST_F(Adversity, ASilentSimulationThatGetsOnIsNoHang) {
  EXPECT_TRUE(exits(mpitwin(exec_line(2, "quiet")), 0));
  EXPECT_TRUE(exits(mpitwin(exec_line(30, "all_compute")), 0));
  auto line = run_line(
      200, "name = 'collective'\npatterns = 'linear_alltoall'\nsizes = 8\nrepetitions = 1");
  line.insert(line.end(), {"--set", "timeout=1"});
  EXPECT_TRUE(exits(mpitwin(line), 0));
}

TEST_F(Adversity, AStuckSimulationEnds) {
  for (const char* job : {"poll", "spin"}) {
    const process::Captured stuck = mpitwin(exec_line(2, job));
    EXPECT_TRUE(exits(stuck, 3)) << job;
    EXPECT_TRUE(contains(stuck.errors, "--timeout"));
  }
}

TEST_F(Adversity, AFullDiskLosesNoMeasurement) {
  out = "/dev/full";
  for (const auto& line : {run_line(2, ping_pong), exec_line(2, "send")}) {
    const process::Captured failed = in_shell(R"("$@")", line);
    EXPECT_TRUE(exits(failed, 3));
    ASSERT_TRUE(contains(failed.errors,
                         "No space left on device\nNothing is lost: it is in " + scratch.path()));
    const results::Result rescued =
        results::load(std::string(trim(failed.errors.substr(failed.errors.find(scratch.path())))));
    EXPECT_TRUE(rescued.is_complete());
    EXPECT_EQ(rescued.series.size(), 1U);
  }
}

TEST_F(Adversity, OutputThatNobodyTakesCostsNoResult) {
  for (const auto& [script, status] :
       {std::pair(R"(set -o pipefail; "$@" 2>&1 | true)", 0), std::pair(R"("$@" >&- 2>&-)", 0),
        std::pair(R"("$@" >/dev/full 2>&1)", 2)}) {
    std::filesystem::remove(out);
    EXPECT_TRUE(exits(in_shell(script, exec_line(2, "chatter")), status)) << script;
    EXPECT_EQ(results::load(out).series.size(), 1U);
  }
}

}  // namespace
}  // namespace mpitwin::test
