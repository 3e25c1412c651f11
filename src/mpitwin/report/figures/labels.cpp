#include "mpitwin/report/figures/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace mpitwin::report {
namespace {

constexpr std::string_view ellipsis = "…";

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

/// Of the character that `c` begins, after DejaVu Sans, the widest of the usual fonts.
double width_from(char c) {
  const auto is_in = [c](std::string_view group) { return group.find(c) != group.npos; };
  if (continues_character(c)) return 0;
  if (c == '\xC2') return 0.65 * font_size;  // µ
  if (static_cast<unsigned char>(c) > '~' || is_in("@%MWm")) return 1.02 * font_size;
  if (is_in(" ilj.,:;'|/I")) return 0.34 * font_size;
  if (is_in("frt()[]-!")) return 0.42 * font_size;
  return (std::isupper(c) != 0 || is_in("w#&+<=>^~") ? 0.84 : 0.64) * font_size;
}

std::string_view head_within(std::string_view text, double pixels) {
  std::size_t end = 0;
  while (end < text.size() && (pixels -= width_from(text[end])) >= 0) ++end;
  while (end > 0 && end < text.size() && continues_character(text[end])) --end;
  return text.substr(0, end);
}

std::string_view tail_within(std::string_view text, double pixels) {
  std::size_t start = text.size();
  while (start > 0 && (pixels -= width_from(text[start - 1])) >= 0) --start;
  while (start < text.size() && continues_character(text[start])) ++start;
  return text.substr(start);
}

/// How much of their start `first` and `last` share, less the word or number in which they part.
std::size_t shared_start(std::string_view first, std::string_view last) {
  constexpr std::size_t longest_word = 8;
  const auto same =
      static_cast<std::size_t>(std::ranges::mismatch(first, last).in1 - first.begin());
  std::size_t start = same;
  while (start > 0 && same - start < longest_word &&
         std::isalnum(static_cast<unsigned char>(first[start - 1])) != 0)
    --start;
  while (start > 0 && continues_character(last[start])) --start;
  return start;
}

/// For each label, the names that have it, in order.
using Bearers = std::map<std::string, std::set<std::string>>;

}  // namespace

double text_width(std::string_view text) {
  double width = 0;
  for (const char c : text) width += width_from(c);
  return width;
}

double widest(const std::vector<std::string>& texts) {
  double width = 0;
  for (const std::string& text : texts) width = std::max(width, text_width(text));
  return width;
}

std::string shortened(std::string_view text, double pixels) {
  if (text_width(text) <= pixels) return std::string(text);
  pixels -= text_width(ellipsis);
  const std::string_view tail = tail_within(text, pixels / 2);
  return fmt::format("{}{}{}", head_within(text, pixels - text_width(tail)), ellipsis, tail);
}

std::vector<std::string> told_apart(const std::vector<std::string>& names, double pixels) {
  Bearers by_ends;
  for (const std::string& name : names) by_ends[shortened(name, pixels)].insert(name);

  // Names whose ends are alike show where they part.
  Bearers by_difference;
  for (const auto& [label, alike] : by_ends) {
    const std::size_t start = shared_start(*alike.begin(), *alike.rbegin());
    for (const std::string& name : alike) {
      const std::string rest = std::string(start > 0 ? ellipsis : "") + name.substr(start);
      by_difference[alike.size() == 1 ? label : shortened(rest, pixels)].insert(name);
    }
  }

  // Those that are still alike are numbered.
  std::map<std::string, std::string> label_of;
  int number = 0;
  for (const auto& [label, alike] : by_difference) {
    for (const std::string& name : alike) {
      std::string& own = label_of[name] = label;
      while (alike.size() > 1 && by_difference.contains(own)) {
        const std::string mark = fmt::format(" #{}", ++number);
        own = shortened(label, pixels - text_width(mark)) + mark;
      }
    }
  }
  std::vector<std::string> labels;
  labels.reserve(names.size());
  for (const std::string& name : names) labels.push_back(label_of.at(name));
  return labels;
}

std::vector<std::string> wrapped(std::string_view text, double pixels) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string_view line = head_within(text, std::max(pixels, 2 * font_size));
    if (line.size() < text.size() && line.rfind(' ') != line.npos)
      line = line.substr(0, line.rfind(' ') + 1);
    if (line.empty()) line = text;  // not UTF-8
    lines.emplace_back(line);
    text.remove_prefix(line.size());
  }
  return lines;
}

std::string with_micro_signs(std::string text) {
  const auto is = [&text](int (*kind)(int), std::size_t position) {
    return kind(static_cast<unsigned char>(text[position])) != 0;
  };
  for (auto unit = text.find(" us", 1); unit != text.npos; unit = text.find(" us", unit + 1)) {
    if (is(isdigit, unit - 1) && !is(isalnum, unit + 3)) text.replace(unit + 1, 1, "µ");
  }
  return text;
}

}  // namespace mpitwin::report
