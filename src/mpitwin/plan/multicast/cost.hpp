#pragma once

#include "mpitwin/plan/multicast/group.hpp"
#include "mpitwin/plan/multicast/network.hpp"
#include "mpitwin/plan/multicast/shape.hpp"

namespace mpitwin::plan {

/// The time of some messages in a row, as a function of the chunk size.
struct ChunkDelay {
  /// One way to be slow: by the sum of latencies and overheads, or by the sharing of links.
  struct Line {
    double latency = 0;
    double seconds_per_byte = 0;
    /// How often the surcharge for a message, and its sender's overhead, are paid.
    double messages = 0;
    double overheads = 0;
  };
  Line when_small;
  Line when_large;
};

/// Every algorithm is a pipeline: the first chunk takes `fill` to reach everyone, and each further
/// chunk takes `step` more. Both come from laying the plan's messages over their routes, so they
/// hold the contention that the placement of the ranks causes.
struct PipelineCost {
  ChunkDelay fill;
  ChunkDelay step;
  /// `fill` for a lone chunk, where that meets less traffic than the first of many.
  ChunkDelay lone_fill = fill;
  /// How many more chunks than there are pass the root's link, and at what pace.
  int repeats = 0;
  double root_seconds_per_byte = 0;

  double seconds(Bytes bytes, int chunks, const MulticastNetwork::Surcharge& surcharge) const;
};

/// For any algorithm but `tree` and `automatic`, and a group with destinations. The cost of `ring`
/// holds for one chunk a destination; the others hold for any number.
PipelineCost pipeline_cost(const MulticastShape& shape, const MulticastGroup& group,
                           const MulticastNetwork& network);

}  // namespace mpitwin::plan
