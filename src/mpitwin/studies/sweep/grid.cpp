#include "mpitwin/studies/sweep/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::sweep {
namespace {

std::vector<std::string> split_outside_brackets(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '[') - static_cast<int>(c == ']');
    if (c == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  for (std::string& value : values) value = std::string(trim(value));
  return values;
}

Axis parse_axis(std::string_view text) {
  const Location where{fmt::format("--vary {}", text)};
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == text.npos) throw InputError(where, "expected key=a,b,c");
  Axis axis{std::string(trim(text.substr(0, equals))),
            split_outside_brackets(text.substr(equals + 1))};
  std::set<std::string> seen;
  for (const std::string& value : axis.values) {
    if (value.empty()) throw InputError(where, "a value is empty");
    if (!seen.insert(value).second) throw InputError(where, value + " is there twice");
  }
  return axis;
}

}  // namespace

std::vector<Axis> parse_axes(const std::vector<std::string>& texts) {
  std::vector<Axis> axes;
  std::size_t points = 1;
  for (const std::string& text : texts) {
    Axis axis = parse_axis(text);
    if (std::ranges::count(axes, axis.key, &Axis::key) > 0)
      throw InputError(axis.key + " is varied twice");
    points *= axis.values.size();
    if (points > most_points)
      throw InputError(fmt::format("the sweep has more points than the limit of {}", most_points));
    axes.push_back(std::move(axis));
  }
  return axes;
}

std::vector<std::vector<std::string>> combinations(const std::vector<Axis>& axes) {
  std::vector<std::vector<std::string>> all(1);
  for (const Axis& axis : axes) {
    std::vector<std::vector<std::string>> longer;
    for (const auto& start : all) {
      for (const std::string& value : axis.values) longer.emplace_back(start).push_back(value);
    }
    all = std::move(longer);
  }
  return all;
}

}  // namespace mpitwin::sweep
