#include "mpitwin/backends/launch/placement.hpp"

#include <gmock/gmock.h>

#include "mpitwin/backends/mpi/slurm.hpp"
#include "support/files.hpp"

namespace mpitwin::launch {
namespace {

const std::vector<Candidate> uneven_racks{{"a0", 1}, {"a1", 1}, {"a2", 1}, {"b0", 2}, {"b1", 2}};

TEST(Placement, FillsHostsInOrder) {
  EXPECT_THAT(place_ranks({.ranks = 3, .ranks_per_host = 2}, uneven_racks, ""),
              testing::ElementsAre("a0", "a0", "a1"));
  EXPECT_EQ(place_ranks({.ranks_per_host = 2}, uneven_racks, "").size(), 10U);
}

TEST(Placement, InterleavesRacks) {
  EXPECT_THAT(place_ranks({.placement = "interleaved"}, uneven_racks, ""),
              testing::ElementsAre("a0", "b0", "a1", "b1", "a2"));
}

TEST(Placement, ARandomOneFollowsTheSeed) {
  const auto placed = [](std::uint64_t seed) {
    return place_ranks({.placement = "random", .seed = seed}, uneven_racks, "");
  };
  EXPECT_EQ(placed(1), placed(1));
  EXPECT_NE(placed(1), placed(2));
  EXPECT_THAT(placed(1), testing::UnorderedElementsAre("a0", "a1", "a2", "b0", "b1"));
}

TEST(Placement, UsesFurtherSlotsEvenly) {
  EXPECT_THAT(place_ranks({.ranks = 5}, {{"a", 0, 8}, {"b", 0, 1}, {"c", 0, 8}}, ""),
              testing::ElementsAre("a", "a", "b", "c", "c"));
}

TEST(Placement, RefusesTooManyRanksWithAdvice) {
  EXPECT_TRUE(test::contains(
      test::refusal([] { place_ranks({.ranks = 11}, uneven_racks, "p.xml"); }),
      "too many for p.xml: its 5 hosts take 5; lower 'ranks', or set ranks_per_host = 3"));
}

TEST(SlurmCounts, RepeatsExpand) {
  EXPECT_THAT(slurm::expand_counts("4(x2),8"), testing::ElementsAre(4, 4, 8));
  EXPECT_THROW(slurm::expand_counts("4(x99999999999)"), InputError);
}

}  // namespace
}  // namespace mpitwin::launch
