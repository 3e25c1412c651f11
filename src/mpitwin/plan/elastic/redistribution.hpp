#pragma once

#include <cstdint>
#include <vector>

namespace mpitwin::plan {

/// How the elements of an array are dealt to ranks. Each rank stores its own in ascending order.
struct Layout {
  std::uint64_t elements = 0;
  /// The rank that holds each part; no rank twice.
  std::vector<int> owners;
  /// Blocks of this many elements go to the parts in turn. With 0 each part is one block, and
  /// their lengths differ by one at most.
  std::uint64_t block = 0;

  /// Over ranks 0 to `ranks` - 1.
  static Layout blocks(std::uint64_t elements, int ranks);
  static Layout block_cyclic(std::uint64_t elements, int ranks, std::uint64_t block);
  /// The same array without the parts of `ranks`: where its data must be before they leave.
  Layout without(const std::vector<int>& ranks) const;

  /// 0 for a rank that holds no part.
  std::uint64_t elements_of(int rank) const;
  /// The position in the whole array of the element that `rank` stores at `offset`.
  std::uint64_t index_of(int rank, std::uint64_t offset) const;
};

/// `count` stretches of `length` elements in a rank's storage, whose starts lie `stride` apart.
struct Stretches {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t stride = 0;
  std::uint64_t count = 1;
};

/// The elements that a rank exchanges with `peer`. Both list them in the same order.
struct Share {
  int peer = 0;
  std::vector<Stretches> stretches;

  std::uint64_t elements() const;
  bool is_contiguous() const { return stretches.size() == 1 && stretches.front().count == 1; }
};

/// One rank's part in a change of layout. An element is sent only if its owner changes, once, and
/// straight to its new owner; so no plan between the same layouts moves less.
struct Redistribution {
  /// Offsets in the old storage, by ascending peer.
  std::vector<Share> sends;
  /// Offsets in the new storage, by ascending peer.
  std::vector<Share> receives;
  /// What stays with the rank: where it was, and where it goes.
  Share kept_from;
  Share kept_to;
};

/// Takes time in proportion to the blocks that `rank` holds, and to the number of parts. Throws
/// std::invalid_argument unless both are layouts of one array.
Redistribution redistribution(const Layout& from, const Layout& to, int rank);

}  // namespace mpitwin::plan
