#include "mpitwin/topology/host_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::topology {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::size_t longest_name = 255;

struct NumberRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::size_t width = 0;

  std::string text_of(std::int64_t number) const { return fmt::format("{:0{}}", number, width); }
};

std::optional<std::int64_t> digits_value(std::string_view text) {
  if (text.find_first_not_of(decimal_digits) != std::string_view::npos) return std::nullopt;
  return parse_integer(text);
}

/// Fixed text, and the numbers that may follow it.
struct NamePart {
  std::string_view text;
  std::vector<NumberRange> ranges;
};
using NamePattern = std::vector<NamePart>;

std::vector<NumberRange> parse_ranges(std::string_view ranges) {
  std::vector<NumberRange> parsed;
  for (const std::string_view range : split(ranges, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const auto first = digits_value(ends.front());
    const auto last = digits_value(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last)
      throw InputError(fmt::format("'{}' is not a number or a rising range like 01-16", range));
    parsed.push_back({*first, *last, ends.front().size()});
  }
  return parsed;
}

std::vector<NamePattern> parse_patterns(std::string_view list) {
  std::vector<NamePattern> patterns(1);
  while (!list.empty()) {
    const std::size_t stop = std::min(list.find_first_of("[],"), list.size());
    const std::size_t close = list.substr(stop).starts_with('[') ? list.find(']', stop) : stop;
    if (list.substr(stop).starts_with(']') || close == std::string_view::npos)
      throw InputError("the brackets of a host list do not match");
    NamePart part{trim(list.substr(0, stop))};
    if (close != stop) part.ranges = parse_ranges(list.substr(stop + 1, close - stop - 1));
    if (!part.text.empty() || close != stop) patterns.back().push_back(std::move(part));
    if (close == stop) patterns.emplace_back();
    list.remove_prefix(std::min(close + 1, list.size()));
  }
  std::erase_if(patterns, [](const NamePattern& pattern) { return pattern.empty(); });
  return patterns;
}

double name_count(const NamePattern& pattern) {
  double names = 1;
  std::size_t length = 0;
  for (const NamePart& part : pattern) {
    double numbers = 0;
    std::size_t width = 0;
    for (const NumberRange& range : part.ranges) {
      numbers += static_cast<double>(range.last - range.first) + 1;
      width = std::max(width, range.width);
    }
    names *= std::max(numbers, 1.0);
    length += part.text.size() + width;
  }
  if (length > longest_name)
    throw InputError(fmt::format("a name is longer than {} characters", longest_name));
  return names;
}

std::vector<std::string> names_of(const NamePattern& pattern) {
  std::vector<std::string> names{""};
  for (const NamePart& part : pattern) {
    std::vector<std::string> longer;
    for (std::string& name : names) {
      name += part.text;
      for (const NumberRange& range : part.ranges) {
        for (std::int64_t step = 0; step <= range.last - range.first; ++step)
          longer.push_back(name + range.text_of(range.first + step));
      }
    }
    if (!part.ranges.empty()) names = std::move(longer);
  }
  return names;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  const std::vector<NamePattern> patterns = parse_patterns(list);
  double count = 0;
  for (const NamePattern& pattern : patterns) count += name_count(pattern);
  if (count > limits::hosts) {
    throw InputError(
        fmt::format("a host list of {:.0f} names is past the limit of {}", count, limits::hosts));
  }
  std::vector<std::string> names;
  for (const NamePattern& pattern : patterns) {
    for (std::string& name : names_of(pattern)) names.push_back(std::move(name));
  }
  return names;
}

std::string compress_host_list(const std::vector<std::string>& names) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < names.size();) {
    const std::string& name = names[start];
    const std::string stem = name.substr(0, name.find_last_not_of(decimal_digits) + 1);
    const std::string digits = name.substr(stem.size());
    const auto number = digits.size() < 18 ? digits_value(digits) : std::nullopt;
    NumberRange range{number.value_or(0), number.value_or(0), digits.size()};
    while (++start < names.size() && number && names[start] == stem + range.text_of(range.last + 1))
      ++range.last;
    parts.push_back(range.first == range.last
                        ? name
                        : fmt::format("{}[{}-{}]", stem, digits, range.text_of(range.last)));
  }
  return join(parts, ",");
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() <= longest_name &&
         std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter >= 0x80 ||
                  std::string_view("._-+").find(static_cast<char>(letter)) !=
                      std::string_view::npos;
         });
}

std::optional<std::string> fault_in_name(const std::string& name) {
  if (name.empty()) return "a name is empty";
  std::string shown = only_utf8(name);
  const bool is_utf8 = shown == name;
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  if (shown == name) return std::nullopt;
  return fmt::format(
      "the name '{}' {}", shown,
      is_utf8 ? "holds a line break or control character" : "is not UTF-8; save the file as UTF-8");
}

}  // namespace mpitwin::topology
