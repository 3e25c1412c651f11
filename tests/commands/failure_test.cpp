#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "mpitwin/backends/process/child.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

/// Jobs whose first kernel ends, and whose second meets the fault that planted_faults.cpp plants.
class Failure : public testing::Test {
 protected:
  std::vector<std::string> arguments(const std::string& backend, const std::string& timeout) const {
    scratch.write("plain.xml", plain_platform(2));
    const std::string scenario = scratch.write("s.toml", R"(platform = "plain.xml"
      [[kernel]]
      name = "ping_pong"
      sizes = 8
      repetitions = 5
      [[kernel]]
      name = "collective"
      patterns = "broadcast"
      sizes = 1000)");
    return {"run",
            scenario,
            "--backend",
            backend,
            "--set",
            "timeout=" + timeout,
            "--out",
            out,
            "--rank-program",
            program_path(fmt::format("../tests/bin/faulty_{}", backend == "sim" ? "smpi" : "mpi"))};
  }

  void expect_failure(const std::string& backend, const std::string& fault,
                      const std::string& cause) const {
    write_file(out, "earlier");
    const bool hangs = cause == "hang";
    const process::Captured run =
        mpitwin(arguments(backend, hangs ? "2" : "100"), {{"PLANTED_FAULT", fault}});
    EXPECT_TRUE(exits(run, 3));
    EXPECT_TRUE(contains(run.errors, cause));
    EXPECT_TRUE(contains(run.errors, "(in collective: broadcast, 1000 B)"));
    EXPECT_EQ(read_file(out), "earlier");
    const results::Result partial = results::load(scratch.path("result.partial.json"));
    EXPECT_FALSE(partial.is_complete());
    EXPECT_EQ(partial.series.size(), 1U);
  }

  /// The processes whose command line names this test's directory.
  int processes() const {
    const std::string unique = scratch.path().substr(scratch.path().size() - 7, 6);
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
      std::string line;
      std::getline(std::ifstream(entry.path() / "cmdline"), line);
      if (line.find(unique) != std::string::npos) ++count;
    }
    return count;
  }

  bool comes_to(int wanted) const {
    for (int look = 0; look < 1500 && processes() != wanted; ++look)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return processes() == wanted;
  }

  Scratch scratch;
  std::string out = scratch.path("result.json");
};

TEST_F(Failure, OnTheSimulatorItExitsThreeWithItsCause) {
  REQUIRE_SIMGRID();
  expect_failure("sim", "wait", "deadlock");
  expect_failure("sim", "poll", "hang");
  expect_failure("sim", "corrupt", "wrong bytes");
  expect_failure("sim", "crash", "Segmentation fault");
}

TEST_F(Failure, OnRealMpiItExitsThreeWithItsCause) {
  REQUIRE_MPI();
  expect_failure("mpi", "wait", "hang");
  expect_failure("mpi", "corrupt", "wrong bytes");
  expect_failure("mpi", "crash", "Segmentation fault");
}

TEST_F(Failure, AHangInShuttingDownLosesNothing) {
  REQUIRE_MPI();
  ASSERT_TRUE(exits(mpitwin(arguments("mpi", "1000"), {{"PLANTED_FAULT", "linger"}}), 0));
  const results::Result result = results::load(out);
  EXPECT_EQ(result.series.size(), 2U);
  EXPECT_TRUE(contains(result.notes.at(result.notes.size() - 1).text, "shutting down"));
}

TEST_F(Failure, AnInterruptOrKillLeavesNoProcess) {
  REQUIRE_MPI();
  std::vector<std::string> words = arguments("mpi", "100");
  words.insert(words.begin(), program_path("mpitwin"));
  for (const int signal : {SIGINT, SIGKILL}) {
    const process::Child command({words, {{"PLANTED_FAULT", "wait"}}});
    ASSERT_TRUE(comes_to(4)) << "the command, the launcher and two ranks";
    command.signal(signal);
    EXPECT_TRUE(comes_to(0));
  }
}

}  // namespace
}  // namespace mpitwin::test
