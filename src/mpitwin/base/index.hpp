#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace mpitwin {

/// Ranks and node ids are `int`, as in MPI; containers are indexed by `size_t`.
constexpr std::size_t at(int index) { return static_cast<std::size_t>(index); }

template <class Container>
constexpr int count_of(const Container& items) {
  return static_cast<int>(items.size());
}

/// What `convert`, a function or a member, gives for each of `items`.
template <class Items, class Convert>
auto transformed(const Items& items, const Convert& convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *std::begin(items)))>> converted;
  converted.reserve(std::size(items));
  for (const auto& item : items) converted.push_back(std::invoke(convert, item));
  return converted;
}

}  // namespace mpitwin
