#include "mpitwin/plan/multicast/group.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace mpitwin::plan {

MulticastGroup::MulticastGroup(int ranks, int root, const std::optional<std::vector<int>>& members)
    : ranks_(members ? *members : std::vector<int>(at(ranks))) {
  if (!members) std::iota(ranks_.begin(), ranks_.end(), 0);
  ranks_.push_back(root);
  std::ranges::sort(ranks_);
  ranks_.erase(std::unique(ranks_.begin(), ranks_.end()), ranks_.end());
  for (const int rank : {ranks_.front(), ranks_.back()}) {
    if (rank >= 0 && rank < ranks) continue;
    throw std::invalid_argument(
        fmt::format("a multicast names rank {} of a communicator of {}", rank, ranks));
  }
  std::rotate(ranks_.begin(), std::ranges::find(ranks_, root), ranks_.end());
}

std::optional<int> MulticastGroup::place_of(int rank) const {
  const auto cyclic = [this](int other) { return std::pair(other < root(), other); };
  const auto found = std::ranges::lower_bound(ranks_, cyclic(rank), {}, cyclic);
  if (found == ranks_.end() || *found != rank) return std::nullopt;
  return static_cast<int>(found - ranks_.begin());
}

}  // namespace mpitwin::plan
