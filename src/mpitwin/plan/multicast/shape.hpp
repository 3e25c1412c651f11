#pragma once

#include <string>
#include <vector>

#include "mpitwin/base/units.hpp"

namespace mpitwin::plan {

enum class MulticastAlgorithm {
  /// The root sends every chunk to every destination.
  direct,
  /// Chunk i of c enters the ring of d destinations at i * d / c and travels once round.
  ring,
  /// Chunks travel round a ring of group leaders, and down a tree in each group.
  tree,
  /// A stream of chunks flows down one spanning tree.
  pipelined_tree,
  /// A pipeline that enters each switch and each host once, whatever the order of the ranks.
  topology_aware,
  /// Träff's schedule, with the fewest possible rounds.
  circulant,
  /// Whichever the network's model predicts to be fastest.
  automatic
};

/// In the order above; the last is "auto".
std::vector<std::string> multicast_algorithm_names();
std::string name_of(MulticastAlgorithm algorithm);

/// What a caller asks for. Zero leaves a value to the library.
struct MulticastTuning {
  MulticastAlgorithm algorithm = MulticastAlgorithm::automatic;
  /// No chunk is larger than this.
  Bytes chunk = 0;
  /// The children of a node in `tree`, `pipelined_tree` and `topology_aware`.
  int fan_out = 0;

  bool operator==(const MulticastTuning&) const = default;
};

/// A tuning with nothing left open.
struct MulticastShape {
  MulticastAlgorithm algorithm = MulticastAlgorithm::direct;
  int chunks = 1;
  /// 0 for the algorithms that have none.
  int fan_out = 0;

  bool operator==(const MulticastShape&) const = default;
};

/// "pipelined_tree of fan-out 2 in 16 chunks"
std::string describe(const MulticastShape& shape);

/// MPI counts are `int`.
inline constexpr Bytes largest_multicast_chunk = GiB;
inline constexpr int most_multicast_chunks = 1 << 20;

/// Why a shape was chosen.
struct MulticastAdvice {
  MulticastShape shape;
  /// A sentence for people, with the predicted times and where the model came from.
  std::string reason;
};

}  // namespace mpitwin::plan
