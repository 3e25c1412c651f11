#include "mpitwin/backends/launch/listener.hpp"

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/stream.hpp"
#include "support/files.hpp"

namespace mpitwin::launch {
namespace {

using results::stream::Kind;

/// A job that has finished one series and begun another.
class HalfwayJob : public testing::Test {
 protected:
  void SetUp() override {
    say(Kind::part,
        results::to_json({.provenance = {.backend = "mpi", .hosts = {"a", "b"}},
                          .series = {{.launches = {stats::Histogram(std::vector{1.0})}}}}));
    say(Kind::phase, "collective: ring, 8 B");
  }

  void say(Kind kind, const std::string& text) {
    const std::string lines = writer.encode(kind, text);
    for (const std::string_view line : lines_of(lines)) listener.hear(line);
  }

  results::stream::Writer writer;
  Listener listener{[](const std::string&) {}};
};

TEST_F(HalfwayJob, AnExitOfZeroWithoutTheEndIsAFailure) {
  listener.hear("Deadlock detected");
  const results::Result result = listener.conclude({});
  EXPECT_EQ(result.failure,
            "the job ended without a result (in collective: ring, 8 B)\n  Deadlock detected");
  EXPECT_EQ(result.series.size(), 1U);
}

TEST_F(HalfwayJob, IsCompleteIfItHasToBeStoppedAfterItsEnd) {
  say(Kind::done, "");
  const results::Result result = listener.conclude({.status = 143, .timed_out = true});
  EXPECT_TRUE(result.is_complete());
  EXPECT_TRUE(test::contains(result.notes.at(0).text, "shutting down"));
}

TEST_F(HalfwayJob, AGarbledPartIsNotSilentlyLost) {
  say(Kind::part, "{\"format\":");
  say(Kind::done, "");
  EXPECT_TRUE(test::contains(listener.conclude({}).failure, "cut off"));
}

}  // namespace
}  // namespace mpitwin::launch
