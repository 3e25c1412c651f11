#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/analysis/pair_tables/headings.hpp"
#include "mpitwin/results/import/sheet.hpp"

namespace mpitwin::pair_tables {

/// The cell in this column, counted from the line's start; empty if there is none.
std::string_view cell_of(const importers::Line& line, std::size_t column);

/// Whether the cell is a number, or stands for the lack of one.
bool is_value(std::string_view cell);

/// Gathers a file's values, whatever their layout.
class Collector {
 public:
  Collector(const importers::Sheet& sheet, const Options& options)
      : sheet_(sheet), options_(options) {}

  const importers::Sheet& sheet() const { return sheet_; }

  /// Added if it is new.
  int host(std::string_view name, const importers::Line& line);
  bool knows(std::string_view name) const { return positions_.contains(name); }
  bool is_empty() const { return positions_.empty(); }

  /// `measures_of` a table that starts at this line, with the lines above it and the file's name as
  /// titles. A unit that nothing gives is seconds in mpitwin's own tables, and otherwise assumed.
  std::vector<Measure> measures(const std::vector<std::string>& headings, std::size_t first,
                                std::size_t index, bool is_own = false);

  /// Returns whether the line has a positive number in `measure`'s column.
  bool add(int from, int to, const importers::Line& line, const Measure& measure, double bytes = 0);
  void note_failure(const importers::Line& line);

  PairTable finish() &&;

 private:
  const importers::Sheet& sheet_;
  const Options& options_;
  PairTable table_;
  std::map<std::string, int, std::less<>> positions_;
  /// By the size of the messages, where the file gives it.
  std::map<double, std::vector<PairValue>> latencies_;
  std::map<double, std::vector<PairValue>> bandwidths_;
  std::size_t failures_ = 0;
  Location first_failure_;
};

/// Each returns whether the file has its layout.
bool read_headed_rows(Collector& collector);
bool read_matrices(Collector& collector);
bool read_bare_rows(Collector& collector);

}  // namespace mpitwin::pair_tables
