#include <gtest/gtest.h>

#include <algorithm>

#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

class MulticastKernel : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  results::Result simulate(int ranks, const std::string& keys) const {
    return run_scenario(header + keys, {"--platform", platform, "--ranks", std::to_string(ranks)});
  }
  static double time_of(const results::Result& result, const std::string& algorithm, int members,
                        Bytes bytes) {
    return median_of(result, {"multicast", algorithm, "", members, bytes, "completion_time"});
  }

  const std::string header = "[[kernel]]\nname = 'multicast'\nrepetitions = 1\n";
  const Scratch scratch;
  const std::string platform = scratch.write("plain.xml", plain_platform(64));
};

TEST_F(MulticastKernel, PipelinesTakeTheirClosedFormTimes) {
  const auto result = simulate(9, "sizes = ['1MiB']\nchunk = '128KiB'\n");
  const double step = plain_time(128 * KiB);
  const auto steps = [&](const char* algorithm) {
    return time_of(result, algorithm, 9, MiB) / step;
  };
  EXPECT_NEAR(steps("topology_aware"), 8 - 1 + 8, 0.05);
  EXPECT_NEAR(steps("circulant"), 8 - 1 + 4, 0.05);
  EXPECT_NEAR(steps("ring"), plain_time(MiB) / step + 7, 0.05);
  EXPECT_NEAR(steps("direct"), 8 * plain_time(MiB) / step, 0.05);

  const double bound = median_of(result, {"multicast", "", "", 9, MiB, "link_bound"});
  EXPECT_NEAR(bound, plain_time(MiB), 1e-6);
  EXPECT_NEAR(median_of(result, {"multicast", "circulant", "", 9, MiB, "bound_ratio"}),
              11 * step / bound, 0.01);
  const results::Table& winners = *result.tables_named("multicast", "winners").at(0);
  EXPECT_EQ(winners.text_column("winner").at(0), "circulant");
}

TEST_F(MulticastKernel, AutoIsWithinATenthOfTheBestAtAwkwardSizes) {
  const auto result = simulate(33, "sizes = [0, 1, 2047, 2049, 30001, 500001]\n");
  for (const Bytes bytes : {0U, 1U, 2047U, 2049U, 30001U, 500001U}) {
    for (const char* other :
         {"direct", "ring", "tree", "pipelined_tree", "topology_aware", "circulant"}) {
      EXPECT_LE(time_of(result, "auto", 33, bytes), 1.1 * time_of(result, other, 33, bytes))
          << other << " at " << bytes;
    }
  }
}

TEST_F(MulticastKernel, FollowsTheRacksWhateverTheOrderOfTheRanks) {
  const auto result = run_scenario("placement = 'interleaved'\n" + header + "sizes = ['4MiB']\n",
                                   {"--platform", source_path("platforms/two_racks.xml")});
  const double bound = 4 * MiB / 25e6;
  EXPECT_LT(time_of(result, "auto", 8, 4 * MiB), 1.1 * bound);
  EXPECT_GT(time_of(result, "ring", 8, 4 * MiB), 3 * bound);
}

TEST_F(MulticastKernel, MembersAreACountOrAListThatNeedNotHoldRankZero) {
  EXPECT_NEAR(time_of(simulate(8, "sizes = [1000]\nmembers = [5, 2, 7]"), "direct", 3, 1000),
              plain_time(2000), 1e-7);
  EXPECT_GT(time_of(simulate(8, "sizes = [1000]\nmembers = 4\nroot = 6"), "library", 4, 1000), 0);
}

TEST_F(MulticastKernel, APlanWithTooManyMessagesIsLeftOutWithTheReason) {
  const auto result =
      simulate(16, "sizes = ['1MiB']\nalgorithms = ['ring', 'library']\nmax_messages = 100");
  EXPECT_EQ(result.find({"multicast", "ring", "", 16, MiB, "completion_time"}), nullptr);
  EXPECT_TRUE(contains(result.notes.at(0).text, "ring of 1 MiB takes 225 messages"));
}

TEST_F(MulticastKernel, RefusesBadKeysWithTheirLine) {
  for (const char* key : {"members = [0, 4]", "members = 1", "members = 5", "root = 4",
                          "algorithms = ['rng']", "chunk = 1\nsizes = ['4MiB']"}) {
    const auto run = mpitwin({"run", scratch.write("bad.toml", header + key), "--platform",
                              platform, "--ranks", "4", "--out", scratch.path("result.json")});
    EXPECT_TRUE(exits(run, 2)) << key;
    EXPECT_TRUE(contains(run.errors, "bad.toml:4")) << key;
  }
}

}  // namespace
}  // namespace mpitwin::test
