#pragma once

#include <vector>

#include "mpitwin/plan/multicast/group.hpp"
#include "mpitwin/plan/multicast/network.hpp"
#include "mpitwin/plan/multicast/shape.hpp"

namespace mpitwin::plan {

/// The spanning tree of `direct`, `pipelined_tree` or `topology_aware`. The edge into a place
/// comes before those out of it, and these come in the order of sending.
std::vector<MulticastEdge> spanning_tree(const MulticastShape& shape, const MulticastGroup& group,
                                         const MulticastNetwork& network);

}  // namespace mpitwin::plan
