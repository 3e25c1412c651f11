#pragma once

#include <cstdint>
#include <vector>

/// Ways to divide the ranks of a job. The same arguments give the same split on every rank.
namespace mpitwin::plan {

/// Disjoint groups of ranks, each in ascending order.
using RankGroups = std::vector<std::vector<int>>;

/// `groups` random groups whose sizes differ by one at most. Throws InputError unless there is a
/// rank for each.
RankGroups random_groups(int ranks, int groups, std::uint64_t seed);

/// Slice i holds the i-th rank of every node that has so many, so no two of its members share a
/// node. Nodes are numbered from 0 without gaps, here and below.
RankGroups node_slices(const std::vector<int>& node_of_rank);

/// Where the victims lie among the nodes.
enum class VictimPlacement {
  random,
  /// The victims first, then one congestor group after the other.
  contiguous,
  /// The victims evenly spread, and the other nodes dealt to the congestor groups in turn.
  interleaved
};

struct CongestionSplitOptions {
  /// One for each kind of congestor. With none, every node is a victim.
  int congestor_groups = 4;
  /// floor(share × nodes) nodes congest, but two always stay victims. With a share of 1, all
  /// congest.
  double congestor_share = 0.8;
  VictimPlacement placement = VictimPlacement::random;
  std::uint64_t seed = 1;
};

/// Whole nodes that play one part.
struct NodeGroup {
  std::vector<int> nodes;
  RankGroups slices;
};

struct CongestionSplit {
  static constexpr int victim = -1;

  NodeGroup victims;
  /// Each has two nodes at least, and their sizes differ by one at most.
  std::vector<NodeGroup> congestors;
  /// For each rank, its position in `congestors` or else `victim`, and its slice there.
  std::vector<int> group_of_rank;
  std::vector<int> slice_of_rank;
};

int congesting_nodes(int nodes, double congestor_share);

/// The fewest nodes that can be split so. Throws InputError if no number of nodes can.
int minimum_nodes(const CongestionSplitOptions& options);

/// Throws InputError, naming the minimum, if there are too few nodes.
CongestionSplit congestion_split(const std::vector<int>& node_of_rank,
                                 const CongestionSplitOptions& options);

/// A member's place in one ring.
struct RingPlace {
  int position = 0;
  /// The next member and the previous one. In a ring of two they are one, and a lone member has
  /// none.
  std::vector<int> neighbours;
};

RingPlace place_in_natural_ring(int member, int members);
/// Each `ring` of a seed puts the members in another random order.
RingPlace place_in_random_ring(int member, int members, std::uint64_t seed, int ring);

}  // namespace mpitwin::plan
