#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mpitwin/base/units.hpp"

namespace mpitwin::harness {

/// A message buffer whose content can be checked. A folded one (see comm::folded_memory) has no
/// content: filling it does nothing, and it holds whatever is asked.
class Payload {
 public:
  Payload(Bytes bytes, bool folded);
  Payload(Payload&&) = default;
  Payload& operator=(Payload&&) = default;

  std::byte* data() const { return bytes_.data(); }
  /// Where to receive in a call that also sends. Folded payloads all start at one address, which
  /// SimGrid 4 refuses there.
  std::byte* inbox() const { return data() + (is_folded() ? 1 : 0); }
  std::span<std::byte> bytes() const { return bytes_; }
  bool is_folded() const { return storage_.size() != bytes_.size(); }

  /// Writes the pseudo-random bytes of `stamp`, so that a lost, stale or misplaced byte shows.
  /// They count from `offset`: a piece can be checked wherever it has been copied to.
  void fill(std::uint64_t stamp) { fill(stamp, 0, bytes_.size()); }
  void fill(std::uint64_t stamp, Bytes offset, Bytes length);
  bool holds(std::uint64_t stamp) const { return holds(stamp, 0, bytes_.size()); }
  bool holds(std::uint64_t stamp, Bytes offset, Bytes length) const;

 private:
  std::vector<std::byte> storage_;
  std::span<std::byte> bytes_;
};

}  // namespace mpitwin::harness
