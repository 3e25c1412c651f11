#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace mpitwin {

/// SplitMix64. Unlike the standard distributions and `std::shuffle`, it gives the same numbers
/// with every standard library, so a seed means the same run everywhere.
class Random {
 public:
  /// Different `stream`s of one seed are independent.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix(mix(seed + step) + stream)) {}

  std::uint64_t next() { return mix(state_ += step); }
  /// In [0, bound).
  std::size_t below(std::size_t bound) { return next() % bound; }
  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t n = items.size(); n > 1; --n) std::swap(items[n - 1], items[below(n)]);
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace mpitwin
