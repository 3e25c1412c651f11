#include "mpitwin/patterns/subcommunicators.hpp"

#include <gtest/gtest.h>

#include "mpitwin/base/index.hpp"
#include "support/files.hpp"

namespace mpitwin::patterns {
namespace {

std::vector<int> world_ranks_in(const Subcommunicator& group) {
  const int mine = comm::rank_in(MPI_COMM_WORLD);
  std::vector<int> ranks(at(comm::size_of(group.comm.get())));
  MPI_Allgather(&mine, 1, MPI_INT, ranks.data(), 1, MPI_INT, group.comm.get());
  return ranks;
}

TEST(Subcommunicators, ARandomSplitFollowsItsPlan) {
  const int ranks = comm::size_of(MPI_COMM_WORLD);
  const int groups = (ranks + 1) / 2;
  const Subcommunicator mine = split_randomly(groups, 3, MPI_COMM_WORLD);
  EXPECT_EQ(world_ranks_in(mine), plan::random_groups(ranks, groups, 3).at(at(mine.index)));
}

TEST(Subcommunicators, NodesAreToldApartByName) {
  const std::vector<int> nodes = nodes_of_ranks(MPI_COMM_WORLD);
  std::string name = comm::host_name();
  name.resize(MPI_MAX_PROCESSOR_NAME);
  for (int rank = 0; rank < count_of(nodes); ++rank) {
    std::string theirs = name;
    MPI_Bcast(theirs.data(), count_of(theirs), MPI_CHAR, rank, MPI_COMM_WORLD);
    EXPECT_EQ(nodes[at(rank)] == nodes[at(comm::rank_in(MPI_COMM_WORLD))], theirs == name);
  }
  const Subcommunicator slice = slice_by_node(MPI_COMM_WORLD);
  EXPECT_EQ(world_ranks_in(slice), plan::node_slices(nodes).at(at(slice.index)));
}

TEST(Subcommunicators, TheCongestionSplitSlicesUnevenNodes) {
  const int ranks = comm::size_of(MPI_COMM_WORLD);
  if (ranks < 4) GTEST_SKIP();
  std::vector<int> nodes{0, 1, 2, 3, 0, 2, 3};
  nodes.resize(at(ranks), 0);
  const auto split = plan::congestion_split(nodes, {1, 0.5, plan::VictimPlacement::contiguous});
  const CongestionComms comms = split_for_congestion(split, MPI_COMM_WORLD);

  EXPECT_EQ(comms.is_victim(), nodes[at(comm::rank_in(MPI_COMM_WORLD))] < 2);
  EXPECT_EQ(comms.first_victim, 0);
  const plan::NodeGroup& group = comms.is_victim() ? split.victims : split.congestors.front();
  EXPECT_EQ(world_ranks_in(comms.slice), group.slices.at(at(comms.slice.index)));
}

TEST(Subcommunicators, TooFewNodesAreRefusedOnEveryRank) {
  EXPECT_TRUE(test::contains(
      test::refusal([] { split_for_congestion(plan::CongestionSplitOptions{}, MPI_COMM_WORLD); }),
      "at least 10 nodes"));
}

}  // namespace
}  // namespace mpitwin::patterns
