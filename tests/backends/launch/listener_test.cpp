#include "mpitwin/backends/launch/listener.hpp"

#include "mpitwin/results/json.hpp"
#include "mpitwin/results/stream.hpp"
#include "support/files.hpp"

namespace mpitwin::launch {
namespace {

using results::stream::Kind;

/// A two-rank job that has finished one series and begun another.
Listener halfway() {
  Listener listener([](const std::string&) {});
  const results::Result part{.provenance = {.backend = "mpi", .hosts = {"a", "b"}},
                             .series = {{.launches = {stats::Histogram(std::vector{1.0})}}}};
  listener.hear(results::stream::encode(Kind::part, results::to_json(part)));
  listener.hear(results::stream::encode(Kind::phase, "collective: ring, 8 B"));
  return listener;
}

TEST(Listener, AnExitOfZeroWithoutTheEndIsAFailure) {
  Listener listener = halfway();
  listener.hear("Deadlock detected");
  const results::Result result = listener.conclude({}, 2);
  EXPECT_EQ(result.failure,
            "the job ended without a result (in collective: ring, 8 B)\n  Deadlock detected");
  EXPECT_EQ(result.series.size(), 1U);
}

TEST(Listener, RanksThatNeverMetAreAFailure) {
  Listener listener = halfway();
  listener.hear(results::stream::encode(Kind::done, ""));
  EXPECT_TRUE(Listener(listener).conclude({}, 2).is_complete());
  EXPECT_TRUE(test::contains(listener.conclude({}, 4).failure, "4 ranks were started but 2 met"));
}

TEST(Listener, AJobThatHasToBeStoppedAfterItsEndIsComplete) {
  Listener listener = halfway();
  listener.hear(results::stream::encode(Kind::done, ""));
  const results::Result result = listener.conclude({.status = 143, .timed_out = true}, 2);
  EXPECT_TRUE(result.is_complete());
  EXPECT_TRUE(test::contains(result.notes.at(0).text, "shutting down"));
}

TEST(Listener, AGarbledPartIsNotSilentlyLost) {
  Listener listener = halfway();
  listener.hear(results::stream::encode(Kind::part, "{\"format\":"));
  listener.hear(results::stream::encode(Kind::done, ""));
  EXPECT_TRUE(test::contains(listener.conclude({}, 2).failure, "cut off"));
}

}  // namespace
}  // namespace mpitwin::launch
