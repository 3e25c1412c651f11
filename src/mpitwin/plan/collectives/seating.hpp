#pragma once

#include <memory>
#include <vector>

namespace mpitwin::plan::collectives {

/// An order of a communicator's ranks in which the root has seat 0, so that no algorithm need know
/// of roots or placements. Copies are cheap.
class Seating {
 public:
  /// The ranks in their own order, from the root round. Each counts as a node of its own.
  explicit Seating(int ranks, int root = 0) : size_(ranks), root_(root) {}
  /// The ranks of each node sit together, its leader first.
  Seating(const std::vector<int>& host_of_rank, int root);

  int size() const { return size_; }
  int rank_at(int seat) const;
  int seat_of(int rank) const;

  int nodes() const;
  int node_of(int seat) const;
  /// `leader_of(nodes())` is `size()`.
  int leader_of(int node) const;
  int size_of(int node) const { return leader_of(node + 1) - leader_of(node); }
  int fullest_node() const;

 private:
  struct ByNode {
    std::vector<int> rank_at;
    std::vector<int> seat_of;
    std::vector<int> node_of;
    std::vector<int> leaders;
    int fullest = 0;
  };

  int size_;
  int root_;
  std::shared_ptr<const ByNode> by_node_;
};

}  // namespace mpitwin::plan::collectives
