#pragma once

#include <cstddef>

namespace mpitwin {

/// Ranks and node ids are `int`, as in MPI; containers are indexed by `size_t`.
constexpr std::size_t at(int index) { return static_cast<std::size_t>(index); }

template <class Container>
constexpr int count_of(const Container& items) {
  return static_cast<int>(items.size());
}

}  // namespace mpitwin
