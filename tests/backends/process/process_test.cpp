#include "mpitwin/backends/process/process.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include "mpitwin/base/error.hpp"
#include "support/files.hpp"

namespace mpitwin::process {
namespace {

/// A killed orphan may stay a zombie until somebody reaps it.
bool ends_soon(const std::string& pid) {
  for (int look = 0; look < 1000; ++look) {
    std::string id;
    std::string name;
    std::string state;
    std::ifstream("/proc/" + pid + "/stat") >> id >> name >> state;
    if (state.empty() || state == "Z") return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

TEST(Process, ArgumentsArriveAsTyped) {
  EXPECT_EQ(capture({{"printf", "[%s]", "a b", "$(id);'\""}}).output, "[a b][$(id);'\"]\n");
}

TEST(Process, InputEnvironmentAndStatusPassThrough) {
  const Captured run =
      capture({{"sh", "-c", "cat; echo $WORD >&2; exit 7"}, {{"WORD", "out"}}, "in\n"});
  EXPECT_EQ(run.output, "in\n");
  EXPECT_EQ(run.errors, "out\n");
  EXPECT_EQ(run.exit.status, 7);
  EXPECT_EQ(capture({{"sh", "-c", "kill -SEGV $$"}}).exit.signal, SIGSEGV);
  EXPECT_THROW(capture({{"no such program"}}), RunError);
}

TEST(Process, ASilentChildIsStopped) {
  EXPECT_TRUE(capture({{"sleep", "100"}}, 0.1).exit.timed_out);
}

TEST(Process, NoGrandchildOutlivesTheCall) {
  const Captured run = capture({{"bash", "-c", "set -m; sleep 100 & printf $!"}});
  EXPECT_TRUE(ends_soon(run.output.substr(0, run.output.size() - 1)));
}

TEST(Process, ChildrenCanOpenAMemoryFile) {
  const MemoryFile file("content\n");
  EXPECT_EQ(capture({{"cat", file.path(), file.path()}}).output, "content\ncontent\n");
}

}  // namespace
}  // namespace mpitwin::process
