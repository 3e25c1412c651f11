#pragma once

#include <optional>
#include <vector>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan {

/// Who takes part in a multicast. Members have places: the root's is 0, and the destinations
/// follow it in cyclic rank order.
class MulticastGroup {
 public:
  /// `members` may come in any order, with repeats, and with or without the root; none means all
  /// `ranks`. Throws std::invalid_argument for a rank outside [0, ranks).
  MulticastGroup(int ranks, int root, const std::optional<std::vector<int>>& members = {});

  int size() const { return count_of(ranks_); }
  int destinations() const { return size() - 1; }
  int root() const { return ranks_.front(); }
  int rank_at(int place) const { return ranks_[at(place)]; }
  std::optional<int> place_of(int rank) const;
  /// By place.
  const std::vector<int>& ranks() const { return ranks_; }

 private:
  std::vector<int> ranks_;
};

/// Between places.
struct MulticastEdge {
  int from = 0;
  int to = 0;
};

}  // namespace mpitwin::plan
