#include "mpitwin/plan/elastic/redistribution.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan {
namespace {

using Count = std::uint64_t;

/// The arithmetic of a layout, in parts rather than ranks.
class Dealing {
 public:
  explicit Dealing(const Layout& layout)
      : elements_(layout.elements),
        parts_(layout.owners.size()),
        block_(std::min(layout.block, layout.elements)) {}

  Count elements_of(Count part) const {
    if (block_ == 0) return start_of(part + 1) - start_of(part);
    const Count whole_blocks = elements_ / block_;
    const Count last_part = whole_blocks % parts_;
    const Count mine = whole_blocks / parts_ + (part < last_part ? 1 : 0);
    return mine * block_ + (part == last_part ? elements_ % block_ : 0);
  }

  Count index_of(Count part, Count offset) const {
    if (block_ == 0) return start_of(part) + offset;
    return (offset / block_ * parts_ + part) * block_ + offset % block_;
  }

  Count part_at(Count index) const {
    if (block_ != 0) return index / block_ % parts_;
    const Count shorter = elements_ / parts_;
    const Count longer_parts = elements_ % parts_;
    return index < start_of(longer_parts) ? index / (shorter + 1)
                                          : (index - longer_parts) / shorter;
  }

  /// From `index` to the end of its block.
  Count rest_of_block(Count index) const {
    if (block_ == 0) return start_of(part_at(index) + 1) - index;
    return std::min(block_ - index % block_, elements_ - index);
  }

 private:
  Count start_of(Count part) const {
    return part * (elements_ / parts_) + std::min(part, elements_ % parts_);
  }

  Count elements_;
  Count parts_;
  Count block_;
};

std::optional<Count> part_of(const Layout& layout, int rank) {
  const auto found = std::ranges::find(layout.owners, rank);
  if (found == layout.owners.end()) return std::nullopt;
  return static_cast<Count>(found - layout.owners.begin());
}

void require_distinct_owners(const Layout& layout) {
  std::vector<int> owners = layout.owners;
  std::ranges::sort(owners);
  if (owners.empty() || owners.front() < 0 || std::ranges::adjacent_find(owners) != owners.end()) {
    throw std::invalid_argument("a layout's owners must be one or more distinct ranks");
  }
}

/// Adds a stretch that follows all of `stretches`, continuing the last pattern if it can.
void append_stretch(std::vector<Stretches>& stretches, Count offset, Count length) {
  if (!stretches.empty()) {
    Stretches& last = stretches.back();
    if (last.count == 1 && offset == last.offset + last.length) {
      last.length += length;
      return;
    }
    if (last.length == length &&
        (last.count == 1 || offset == last.offset + last.count * last.stride)) {
      last.stride = (offset - last.offset) / last.count;
      ++last.count;
      return;
    }
  }
  stretches.push_back({.offset = offset, .length = length});
}

/// Cuts what `rank` stores under `mine` by who holds it under `other`, and sets its own share
/// aside.
std::vector<Share> cut_by_owner(const Layout& mine, const Layout& other, int rank, Share& own) {
  own.peer = rank;
  const std::optional<Count> part = part_of(mine, rank);
  if (!part) return {};
  const Dealing here(mine);
  const Dealing there(other);
  std::map<int, std::vector<Stretches>> by_peer;
  for (Count offset = 0, end = here.elements_of(*part); offset < end;) {
    const Count index = here.index_of(*part, offset);
    const Count length = std::min(here.rest_of_block(index), there.rest_of_block(index));
    const int peer = other.owners[there.part_at(index)];
    append_stretch(peer == rank ? own.stretches : by_peer[peer], offset, length);
    offset += length;
  }
  std::vector<Share> shares;
  shares.reserve(by_peer.size());
  for (auto& [peer, stretches] : by_peer) shares.push_back({peer, std::move(stretches)});
  return shares;
}

}  // namespace

Layout Layout::blocks(std::uint64_t elements, int ranks) {
  return block_cyclic(elements, ranks, 0);
}

Layout Layout::block_cyclic(std::uint64_t elements, int ranks, std::uint64_t block) {
  std::vector<int> owners(at(std::max(ranks, 0)));
  std::iota(owners.begin(), owners.end(), 0);
  return {elements, std::move(owners), block};
}

Layout Layout::without(const std::vector<int>& ranks) const {
  std::vector<int> sorted = ranks;
  std::ranges::sort(sorted);
  Layout rest = *this;
  std::erase_if(rest.owners, [&](int owner) { return std::ranges::binary_search(sorted, owner); });
  return rest;
}

std::uint64_t Layout::elements_of(int rank) const {
  const std::optional<Count> part = part_of(*this, rank);
  return part ? Dealing(*this).elements_of(*part) : 0;
}

std::uint64_t Layout::index_of(int rank, std::uint64_t offset) const {
  const std::optional<Count> part = part_of(*this, rank);
  if (!part) throw std::invalid_argument("this rank holds no part of the array");
  return Dealing(*this).index_of(*part, offset);
}

std::uint64_t Share::elements() const {
  Count total = 0;
  for (const Stretches& pattern : stretches) total += pattern.length * pattern.count;
  return total;
}

Redistribution redistribution(const Layout& from, const Layout& to, int rank) {
  require_distinct_owners(from);
  require_distinct_owners(to);
  if (from.elements != to.elements) {
    throw std::invalid_argument("a redistribution cannot change the number of elements");
  }
  Redistribution moves;
  moves.sends = cut_by_owner(from, to, rank, moves.kept_from);
  moves.receives = cut_by_owner(to, from, rank, moves.kept_to);
  return moves;
}

}  // namespace mpitwin::plan
