#include "mpitwin/twin/terms/memory.hpp"

#include <gtest/gtest.h>

#include "mpitwin/topology/generate.hpp"
#include "mpitwin/twin/twin.hpp"
#include "support/files.hpp"

namespace mpitwin::twin {
namespace {

TEST(Memory, RanksSlowEachOtherOnlyOnceItIsFull) {
  Memory memory({.memory_bandwidth = 4e9}, 2);
  constexpr double bytes = 1e6 - 128;
  for (int copy = 1; copy <= 8; ++copy)
    EXPECT_NEAR(memory.copy(0, 0, bytes, 1, 1e-3, 1), std::max(1e-3, copy * 0.25e-3), 1e-12);
  EXPECT_EQ(memory.copy(1, 0, bytes, 1, 1e-3, 1), 1e-3);
  EXPECT_EQ(memory.copy(0, 2e-3, bytes, 1, 1e-3, 1), 1e-3);
}

TEST(Memory, CopiesThatBeganTogetherEndTogether) {
  Memory memory({.memory_bandwidth = 1e9}, 1);
  for (int copy = 0; copy < 4; ++copy) memory.copy(0, 0, 1e6 - 128, 1, 1e-3, 1);
  memory.copy(0, 1e-3, 1e6, 1, 1e-3, 1);
  EXPECT_NEAR(memory.until_drained(0, 1e-3), 3e-3, 1e-12);
}

TEST(Memory, ReductionsShareItToo) {
  Memory memory({.memory_bandwidth = 1.5e9, .reduce_time = 2e-9}, 1);
  for (int rank = 1; rank <= 4; ++rank)
    EXPECT_NEAR(memory.reduce(0, 0, 1e6, 1), std::max(2e-3, rank * 1e-3), 1e-12);
}

Twin with_learnt_allgather() {
  const Choice ring{Algorithm::ring, true};
  Twin twin{.library = "MPICH", .node = Node{1e10, 1e-10, true}, .error = 0.02};
  twin.collectives[Collective::allgather] = {
      Measure::total, 4, 8, {{64, {}, {}, 0.1, 0.2}, {1024, ring, {1, 2}}, {4096, ring, {4, 2}}}};
  return twin;
}

TEST(LearntCollectives, ASwitchAtATotalSizeMovesAsTheJobGrows) {
  const Twin twin = with_learnt_allgather();
  const auto decision = [&twin](int ranks, Bytes bytes) {
    return decide(twin, Collective::allgather, {ranks, bytes});
  };
  EXPECT_EQ(decision(16, 32).choice.algorithm, Algorithm::recursive_doubling);
  EXPECT_EQ(decision(32, 32).choice.algorithm, Algorithm::ring);
  EXPECT_EQ(decision(64, 32).correction, (Stretch{2, 2}));
  EXPECT_EQ(decision(4096, 32).correction, (Stretch{4, 2}));
}

TEST(LearntCollectives, AreStoredWholeAndRefusedWhenCorrupt) {
  topology::Topology platform = topology::flat(2);
  write_twin(with_learnt_allgather(), platform);
  EXPECT_TRUE(read_twin(platform) == with_learnt_allgather());
  for (const char* text :
       {"", "total 4 8", "all 4 8; 1 ring flat 0 1 1 0 0", "total 4 8; 1 rung flat 0 1 1 0 0",
        "total 4 8; 1 ring flat 0 0 1 0 0", "total 4 8; 1 ring flat 0 1 1 0"}) {
    platform.props["mpitwin/twin/collective/allgather"] = text;
    EXPECT_TRUE(test::contains(test::refusal([&] { read_twin(platform); }), "collective/allgather"))
        << text;
  }
}

}  // namespace
}  // namespace mpitwin::twin
