#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/plan/splits.hpp"

/// Every function here is collective over `comm`, takes the same arguments on all its ranks, and
/// keeps their order. A split that cannot be made throws InputError on all of them.
namespace mpitwin::patterns {

/// The group that the caller has come to be in.
struct Subcommunicator {
  int index = 0;
  comm::OwnedComm comm;
};

/// For each rank of `comm`, its node. Nodes are told apart by MPI_Get_processor_name, and numbered
/// in the order of their first rank.
std::vector<int> nodes_of_ranks(MPI_Comm comm);

/// `groups` random groups whose sizes differ by one at most.
Subcommunicator split_randomly(int groups, std::uint64_t seed, MPI_Comm comm);

/// Slice i holds the i-th rank of every node that has so many.
Subcommunicator slice_by_node(MPI_Comm comm);

/// The caller's part in a congestion test.
struct CongestionComms {
  /// A private copy of the communicator that was split.
  comm::OwnedComm all;
  /// All victims, with the index `plan::CongestionSplit::victim`, or one group of congestors.
  Subcommunicator group;
  /// One rank from each node of `group`.
  Subcommunicator slice;
  /// The first victim's rank in `all`; MPI_PROC_NULL if all ranks congest.
  int first_victim = MPI_PROC_NULL;

  bool is_victim() const { return group.index == plan::CongestionSplit::victim; }
};

/// Gives whole nodes to the victims or to a congestor group, and slices each group.
CongestionComms split_for_congestion(const plan::CongestionSplitOptions& options, MPI_Comm comm);
/// The same for a split that the caller has planned, and so can record.
CongestionComms split_for_congestion(const plan::CongestionSplit& split, MPI_Comm comm);

}  // namespace mpitwin::patterns
