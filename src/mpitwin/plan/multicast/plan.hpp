#pragma once

#include <cstdint>
#include <vector>

#include "mpitwin/plan/multicast/group.hpp"
#include "mpitwin/plan/multicast/network.hpp"
#include "mpitwin/plan/multicast/schedule.hpp"
#include "mpitwin/plan/multicast/shape.hpp"

namespace mpitwin::plan {

/// Who sends which chunk to whom. A plan takes memory for each member but none for a chunk, and a
/// rank's schedule takes time for that rank's own messages only.
class MulticastPlan {
 public:
  MulticastPlan(MulticastGroup group, Bytes bytes, const MulticastShape& shape,
                const MulticastNetwork& network);

  const MulticastShape& shape() const { return shape_; }
  /// Each destination receives each chunk once.
  std::int64_t messages() const { return std::int64_t{shape_.chunks} * group_.destinations(); }

  /// Empty for a rank that is no member.
  MulticastSchedule schedule_of(int rank) const;

 private:
  MulticastGroup group_;
  Bytes bytes_;
  MulticastShape shape_;
  MulticastTransport transport_;
  /// Where all chunks follow one tree: each place's parent, and the edges by their sender.
  std::vector<int> parents_;
  std::vector<MulticastEdge> edges_;
};

/// The spanning tree of `direct`, `pipelined_tree` or `topology_aware`. The edge into a place
/// comes before those out of it, and these come in the order of sending.
std::vector<MulticastEdge> spanning_tree(const MulticastShape& shape, const MulticastGroup& group,
                                         const MulticastNetwork& network);

}  // namespace mpitwin::plan
