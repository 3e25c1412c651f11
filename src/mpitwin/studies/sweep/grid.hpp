#pragma once

#include <string>
#include <vector>

namespace mpitwin::sweep {

/// A key and the values that it takes, as typed.
struct Axis {
  std::string key;
  std::vector<std::string> values;
};

inline constexpr std::size_t most_points = 10'000;

/// Each text is "key=a,b,c"; a value that is itself a list stands in brackets. Throws InputError.
std::vector<Axis> parse_axes(const std::vector<std::string>& texts);

/// Every combination of one value from each axis; the last axis changes fastest.
std::vector<std::vector<std::string>> combinations(const std::vector<Axis>& axes);

}  // namespace mpitwin::sweep
