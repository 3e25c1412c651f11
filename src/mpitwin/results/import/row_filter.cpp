#include "mpitwin/results/import/row_filter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpitwin/base/text.hpp"

namespace mpitwin::importers {
namespace {

constexpr std::size_t longest_heading = 500;

std::size_t characters_after_point(std::string_view cell) {
  const std::size_t point = cell.find_last_of(".,");
  return point == std::string_view::npos ? 0 : cell.size() - point;
}

bool starts_with_digit(std::string_view cell) { return cell.find_first_of("0123456789") == 0; }

bool says_no_value(std::string_view cell) {
  const std::string keywords = keywords_of(cell);
  return keywords == " " ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{"na", "n a", "nan", "inf", "null", "none",
                                                     "timeout", "out", "oom", "failed"},
             [&](std::string_view word) { return mentions(keywords, word); });
}

bool holds_number(const Line& line, std::size_t column) {
  return column < line.cells.size() && is_quantity(line.cells[column]);
}

/// Names that hold spaces stand further apart: "Job ID   Wall time".
std::size_t names_between_gaps(std::string_view text) {
  std::size_t names = 1;
  for (std::size_t gap = text.find("  "); gap != text.npos; ++names)
    gap = text.find("  ", text.find_first_not_of(' ', gap));
  return names;
}

}  // namespace

RowFilter::Verdict RowFilter::judge(const Line& line) {
  if (has_ended_ || line.cells.empty()) return {Verdict::banner};
  const bool is_comment = line.text.starts_with('#');
  Verdict verdict{is_comment ? Verdict::banner : Verdict::foreign, "it is in another table"};
  if (!is_comment && !follows_heading(line)) verdict = judge_cells(line);
  if (verdict.kind == Verdict::row) verdict = judge_size(line).value_or(verdict);
  has_ended_ = verdict.kind == Verdict::foreign || verdict.kind == Verdict::interleaved;

  if (verdict.kind == Verdict::row) {
    if (!previous_row_.cells.empty()) {
      fixed_decimals_ =
          fixed_decimals_.value_or(true) && characters_after_point(previous_row_.cells.back()) ==
                                                characters_after_point(line.cells.back());
    }
    previous_row_ = line;
    interruption_ = {};
  } else if (verdict.kind == Verdict::banner && keywords_of(line.text) != " ") {
    interruption_ = line;
  }
  return verdict;
}

/// A heading has no number, and names a size and a unit, or each of the cells under it.
bool RowFilter::follows_heading(const Line& line) const {
  const Line& above = interruption_;
  if (above.cells.size() < 2 || above.text.size() > longest_heading ||
      (!layout_.is_console && previous_row_.cells.empty()) ||
      std::ranges::any_of(above.cells, is_quantity) ||
      std::ranges::none_of(line.cells, is_quantity)) {
    return false;
  }
  const std::string keywords = keywords_of(above.text);
  if (mentions_any(keywords, {"size", "bytes"}) &&
      (time_unit_in(keywords) || mentions_any(keywords, {"time", "latency", "bandwidth", "bw"}))) {
    return true;
  }
  return !above.text.starts_with('#') && above.text.find(':') == std::string_view::npos &&
         !says_no_value(above.text) && above.separator == line.separator &&
         (above.cells.size() == line.cells.size() ||
          (line.cells.size() > 1 && names_between_gaps(above.text) == line.cells.size()));
}

RowFilter::Verdict RowFilter::judge_cells(const Line& line) {
  const auto fault = std::ranges::find_if_not(
      layout_.numbers, [&line](std::size_t column) { return holds_number(line, column); });
  if (fault == layout_.numbers.begin()) {
    if (line.cells.size() != layout_.width) return {Verdict::banner};
    if (holds_number(line, layout_.numbers.back())) return refuse(line, *fault);
    if (layout_.is_console || !starts_with_digit(line.cells[*fault])) return {Verdict::banner};
    return {Verdict::damaged, "its cells are not plain numbers"};
  }
  if (fault != layout_.numbers.end()) return refuse(line, *fault);
  if (layout_.width == 0) layout_.width = line.cells.size();
  const bool is_wider = holds_number(line, layout_.width);
  if (!interruption_.cells.empty() && !previous_row_.cells.empty() &&
      (is_wider || (!layout_.is_console && line.separator != previous_row_.separator))) {
    return {Verdict::foreign, "it is in another table"};
  }
  if (is_wider) {
    if (layout_.is_console) return {Verdict::damaged, "it has more columns than its table"};
    throw InputError(sheet_->where(line),
                     fmt::format("'{}' has {} columns where {} were expected", excerpt(line.text),
                                 line.cells.size(), layout_.width));
  }
  if (sheet_->ends_within(line) && looks_cut(line))
    return {Verdict::damaged, "the file seems to be cut off"};
  return {Verdict::row};
}

RowFilter::Verdict RowFilter::refuse(const Line& line, std::size_t column) const {
  const bool is_garbled =
      !layout_.is_console && line.cells.size() == layout_.width && !sheet_->ends_within(line) &&
      !says_no_value(line.cells[column]) &&
      (column != layout_.numbers.front() || starts_with_digit(line.cells[column]));
  if (!is_garbled) return {Verdict::damaged, "it is no measurement"};
  throw InputError(sheet_->where(line),
                   fmt::format("'{}' is not a number", excerpt(line.cells[column])));
}

/// A tool steps through its sizes and prints each row alike. After other text, or in another
/// notation, only a row that keeps in step is its own.
std::optional<RowFilter::Verdict> RowFilter::judge_size(const Line& line) {
  if (!layout_.is_console || previous_row_.cells.empty()) return std::nullopt;
  const Verdict foreign{Verdict::foreign, "it does not continue the table above it"};
  if (layout_.sizes == Layout::Sizes::none) return foreign;
  const double size = sheet_->number(line, layout_.numbers.front()).value_or(0);
  const double before = sheet_->number(previous_row_, layout_.numbers.front()).value_or(0);
  const bool must_rise = layout_.sizes == Layout::Sizes::rising;
  const bool rises = must_rise ? size > before : size >= before;
  const bool multiplies = before == 0 || std::fmod(size, before) == 0;

  const auto has_decimals = [](const Line& row) {
    return std::ranges::any_of(row.cells, characters_after_point);
  };
  const bool lacks_decimals = has_decimals(previous_row_) && !has_decimals(line);
  const bool stands_apart = line.index > previous_row_.index + 1 && line.separator == ' ';
  if (lacks_decimals && stands_apart && fixed_decimals_ == true) return foreign;
  const bool is_suspect =
      !interruption_.cells.empty() || size != std::floor(size) || lacks_decimals;
  if (is_suspect && ((sizes_rise_ && !rises) || (sizes_multiply_ && !multiplies))) return foreign;
  if (must_rise && !rises)
    return Verdict{Verdict::interleaved,
                   "its size is out of order, so two jobs wrote into one file"};
  sizes_rise_ = sizes_rise_ && rises;
  sizes_multiply_ = sizes_multiply_ && multiplies;
  return std::nullopt;
}

/// A last line without its end is usually whole. A cut one lacks cells, the decimals that every
/// other row has, or so many digits that its value is out of line.
bool RowFilter::looks_cut(const Line& line) const {
  if (line.cells.size() < layout_.width) return line.cells.size() <= layout_.numbers.back() + 1;
  if (previous_row_.cells.empty()) return false;
  const std::string_view last = line.cells.back();
  const std::string_view before = previous_row_.cells.back();
  const bool is_shorter = characters_after_point(last) < characters_after_point(before);
  if (is_shorter && fixed_decimals_ == true && characters_after_point(before) > 4) return true;
  if (is_shorter && fixed_decimals_ != false && layout_.is_console) return true;

  const auto value = parse_number(last);
  const auto earlier = parse_number(before);
  if (!value || !earlier || !is_shorter) return false;
  if (before.find_first_of("eE") != std::string_view::npos) return *value >= 1 && *earlier < 1e-2;
  const std::size_t size = layout_.numbers.front();
  return characters_after_point(last) == 0 && *value < *earlier / 2 &&
         parse_number(line.cells[size]) >= parse_number(previous_row_.cells[size]);
}

}  // namespace mpitwin::importers
