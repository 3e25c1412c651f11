#include "mpitwin/patterns/congestor.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/patterns/under_load.hpp"
#include "support/files.hpp"

namespace mpitwin::patterns {
namespace {

using enum CongestorPattern;

TEST(Congestor, StopsAlthoughEachRankIsToldAtAnotherTime) {
  const int rank = comm::rank_in(MPI_COMM_WORLD);
  const int ranks = comm::size_of(MPI_COMM_WORLD);
  for (const auto pattern : {alltoall, incast, put_incast, get_broadcast, allreduce, broadcast}) {
    for (const bool fuse : {false, true}) {
      int announced = 0;
      int asked = 0;
      const Throughput moved =
          congest({pattern, 1000, 3, fuse, 1},
                  {[&] { ++announced; }, [&] { return ++asked > rank; }}, MPI_COMM_WORLD);

      const bool is_hub = rank == ranks - 1 && pattern != alltoall && pattern != allreduce;
      const Bytes burst =
          pattern == allreduce ? 1000 : 3000 * at(pattern == alltoall ? ranks - 1 : 1);
      EXPECT_EQ(announced, 1);
      EXPECT_EQ(moved.bytes, is_hub ? 0 : burst * at(asked));
      const bool decides = pattern != allreduce && pattern != broadcast;
      if (decides && !is_hub && ranks > 1) {
        EXPECT_EQ(asked, rank + 1);
      }
    }
  }
}

TEST(Congestor, RefusesAnEmptyOrHugeBurst) {
  for (const Bytes size : {Bytes{0}, GiB}) {
    EXPECT_TRUE(test::contains(test::refusal([&] { congest({.size = size}, {}, MPI_COMM_WORLD); }),
                               "from 1 B to 1 GiB"));
  }
}

CongestionComms two_victims_and_congestors() {
  std::vector<int> nodes(at(comm::size_of(MPI_COMM_WORLD)));
  std::iota(nodes.begin(), nodes.end(), 0);
  const auto split = plan::congestion_split(nodes, {1, 0.99, plan::VictimPlacement::contiguous});
  return split_for_congestion(split, MPI_COMM_WORLD);
}

TEST(UnderLoad, TheLoadOutlastsTheSlowestVictim) {
  if (comm::size_of(MPI_COMM_WORLD) < 4) GTEST_SKIP();
  const CongestionComms comms = two_victims_and_congestors();
  MPI_Barrier(MPI_COMM_WORLD);
  const double began = MPI_Wtime();
  int runs = 0;
  const Throughput moved = run_under_load(comms, {{.pattern = alltoall}}, [&] {
    ++runs;
    if (comm::rank_in(MPI_COMM_WORLD) == 1) comm::pause(0.05);
  });
  EXPECT_EQ(runs, comms.is_victim() ? 1 : 0);
  EXPECT_EQ(moved.bytes > 0, !comms.is_victim());
  if (!comms.is_victim()) {
    EXPECT_GT(MPI_Wtime() - began, 0.05);
  }
}

TEST(UnderLoad, TheVictimsWaitForFullLoad) {
  if (comm::size_of(MPI_COMM_WORLD) < 4) GTEST_SKIP();
  const CongestionComms comms = two_victims_and_congestors();
  const double began = MPI_Wtime();
  MPI_Barrier(MPI_COMM_WORLD);
  if (comm::rank_in(MPI_COMM_WORLD) == 2) comm::pause(0.05);
  run_under_load(comms, {{.pattern = incast}}, [&] { EXPECT_GT(MPI_Wtime() - began, 0.049); });
}

TEST(UnderLoad, AFailureOfTheWorkStopsTheLoad) {
  if (comm::size_of(MPI_COMM_WORLD) < 4) GTEST_SKIP();
  const CongestionComms comms = two_victims_and_congestors();
  const std::string message = test::refusal(
      [&] { run_under_load(comms, {{.pattern = incast}}, [] { throw InputError("no mesh"); }); });
  EXPECT_EQ(message, comms.is_victim() ? "no mesh" : "(accepted)");
}

}  // namespace
}  // namespace mpitwin::patterns
