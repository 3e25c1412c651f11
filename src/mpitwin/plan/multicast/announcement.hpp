#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mpitwin/plan/multicast/group.hpp"
#include "mpitwin/plan/multicast/shape.hpp"

namespace mpitwin::plan {

/// What tells destinations of a message that they did not expect.
struct MulticastAnnouncement {
  MulticastGroup group;
  Bytes bytes = 0;
  MulticastShape shape;
  /// By place: how many messages the root announced to that member before this one.
  std::vector<std::uint64_t> numbers;

  /// Runs of ranks with equal numbers take three words, however long they are.
  std::vector<std::uint64_t> encode() const;
  static MulticastAnnouncement decode(std::span<const std::uint64_t> words, int ranks);
  static std::size_t most_words(int ranks);

  std::uint64_t number_for(int rank) const;
  /// The ranks that member `rank` passes it on to, down a binomial tree.
  std::vector<int> told_by(int rank) const;
};

}  // namespace mpitwin::plan
