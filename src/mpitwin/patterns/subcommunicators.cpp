#include "mpitwin/patterns/subcommunicators.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/team.hpp"

namespace mpitwin::patterns {
namespace {

Subcommunicator join_group(int index, MPI_Comm comm) {
  const int colour = index - plan::CongestionSplit::victim;  // it must not be negative
  MPI_Comm group = MPI_COMM_NULL;
  comm::check(MPI_Comm_split(comm, colour, comm::rank_in(comm), &group), "MPI_Comm_split");
  return {index, comm::OwnedComm(group)};
}

Subcommunicator join_own_group(const plan::RankGroups& groups, MPI_Comm comm) {
  const int rank = comm::rank_in(comm);
  const auto mine = std::ranges::find_if(groups, [rank](const std::vector<int>& group) {
    return std::ranges::binary_search(group, rank);
  });
  return join_group(static_cast<int>(mine - groups.begin()), comm);
}

}  // namespace

std::vector<int> nodes_of_ranks(MPI_Comm comm) {
  const comm::OwnedComm own = comm::OwnedComm::duplicate(comm);
  const comm::Team team(own.get());
  std::map<std::string, int> numbers;
  std::vector<int> nodes;
  for (const std::string& name : team.gather_text(comm::host_name())) {
    nodes.push_back(numbers.emplace(name, count_of(numbers)).first->second);
  }
  return team.broadcast(nodes);
}

Subcommunicator split_randomly(int groups, std::uint64_t seed, MPI_Comm comm) {
  return join_own_group(plan::random_groups(comm::size_of(comm), groups, seed), comm);
}

Subcommunicator slice_by_node(MPI_Comm comm) {
  return join_own_group(plan::node_slices(nodes_of_ranks(comm)), comm);
}

CongestionComms split_for_congestion(const plan::CongestionSplitOptions& options, MPI_Comm comm) {
  return split_for_congestion(plan::congestion_split(nodes_of_ranks(comm), options), comm);
}

CongestionComms split_for_congestion(const plan::CongestionSplit& split, MPI_Comm comm) {
  if (count_of(split.group_of_rank) != comm::size_of(comm)) {
    throw InputError("the split was planned for another number of ranks");
  }
  const std::size_t rank = at(comm::rank_in(comm));
  CongestionComms comms;
  comms.all = comm::OwnedComm::duplicate(comm);
  comms.group = join_group(split.group_of_rank[rank], comm);
  comms.slice = join_group(split.slice_of_rank[rank], comms.group.comm.get());
  if (!split.victims.slices.empty()) comms.first_victim = split.victims.slices.front().front();
  return comms;
}

}  // namespace mpitwin::patterns
