#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/base/decorations.hpp"
#include "mpitwin/base/error.hpp"

namespace mpitwin::importers {

/// One line of a file, cut at whatever separates its cells.
struct Line {
  std::size_t index = 0;
  std::string_view text;
  /// Without quotes, and without the empty cells that a spreadsheet pads a row with.
  std::vector<std::string_view> cells;
  /// ' ' stands for any white space.
  char separator = ' ';
  /// How many empty cells stand before `cells`.
  std::size_t indent = 0;
};

/// `text` cut at `separator`, except between quotes.
Line cut_line(std::size_t index, std::string_view text, char separator);

/// The letters and digits of `text` in lower case, each run between single spaces, so that
/// "# Size,Latency (µs)" is " size latency us ". Headings are recognised in this form.
std::string keywords_of(std::string_view text);
bool mentions(std::string_view keywords, std::string_view phrase);
bool mentions_any(std::string_view keywords, std::initializer_list<std::string_view> phrases);
/// The whole number that follows `phrase` in `keywords`.
std::optional<int> count_after(std::string_view keywords, std::string_view phrase);

/// Seconds in the first unit of time that `keywords` mention.
std::optional<double> time_unit_in(std::string_view keywords);

/// The start of `text` in printable ASCII, to quote in a message.
std::string excerpt(std::string_view text);

/// Whether `cell` is a number in some notation, or a size or time with its unit.
bool is_quantity(std::string_view cell);

/// A text file of rows, as a tool printed it or a spreadsheet saved it: without launchers'
/// decorations, and with each writer's lines together.
class Sheet {
 public:
  Sheet(std::string_view text, std::string file);
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;

  std::size_t size() const { return lines_.size(); }
  std::string_view text(std::size_t index) const { return lines_[plain_.order[index]]; }
  Line line(std::size_t index) const;
  const std::string& file() const { return file_; }
  Location where(std::size_t index) const { return {file_, plain_.order[index] + 1}; }
  Location where(const Line& line) const { return where(line.index); }
  /// The file stops in this line, without a line end.
  bool ends_within(const Line& line) const {
    return where(line).line == size() && !plain_.text.ends_with('\n');
  }

  /// With a decimal point or comma. Throws InputError for "1,234" unless other cells settle it.
  std::optional<double> number(const Line& line, std::size_t column) const;

 private:
  char decimal_mark() const;

  std::string file_;
  Undecorated plain_;
  std::vector<std::string_view> lines_;
  mutable std::optional<char> decimal_mark_;
};

}  // namespace mpitwin::importers
