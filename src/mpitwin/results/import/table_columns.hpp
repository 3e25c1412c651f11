#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/results/import/importers.hpp"
#include "mpitwin/results/import/sheet.hpp"

namespace mpitwin::importers {

/// Where a plain table keeps what.
struct TableColumns {
  using Words = std::initializer_list<std::string_view>;

  /// The `keywords_of` each column's heading; " " for each if there is no heading.
  std::vector<std::string> names;
  std::string heading;
  std::size_t first_row = 0;
  /// The empty cells before the first column.
  std::size_t margin = 0;
  char separator = ' ';
  std::size_t width = 0;
  std::size_t size = 0;
  std::size_t time = 1;
  /// The sizes are so many of the `type` in their row.
  bool counts_elements = false;
  /// OSU's heading for collectives, whose title has been cut away.
  bool is_osu_without_title = false;

  const std::string& time_name() const { return names[time]; }
  bool time_mentions(Words words) const;
  /// The first column whose whole heading is one of `words`.
  std::optional<std::size_t> named(Words words) const;
  std::optional<std::size_t> type() const {
    return named({"type", "datatype", "data type", "dtype"});
  }
  /// A line of the sheet, with each cell under its heading.
  Line row(const Sheet& sheet, std::size_t index) const;
  /// Whether `line` repeats the heading.
  bool is_heading(const Line& line) const;
};

/// Throws InputError if there is no table, or if it is not clear which column holds the times.
TableColumns find_table_columns(const Sheet& sheet, const Options& options);

}  // namespace mpitwin::importers
