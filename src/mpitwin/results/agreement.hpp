#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "mpitwin/results/result.hpp"

namespace mpitwin::results {

/// Whether two measurements of one thing, over the sizes that both have, differ by more than
/// launches do.
class Agreement {
 public:
  /// What is compared of a series.
  struct Point {
    explicit Point(const Series& series);

    int ranks;
    Bytes bytes;
    std::string unit;
    double lower_quartile = 0;
    double median = 0;
    double upper_quartile = 0;
  };

  /// One size of both.
  void add(const Point& first, const Point& second);

  /// Such as "at 8 B they give 290 ns and 1.44 us"; nothing if they agree.
  std::optional<std::string> objection() const;

 private:
  /// The sizes at which one of the two is far above the other.
  struct Excess {
    std::size_t sizes = 0;
    double largest = 0;
    std::string example;
  };

  bool is_of_a_pair_ = true;
  std::size_t sizes_ = 0;
  Excess of_first_;
  Excess of_second_;
};

}  // namespace mpitwin::results
