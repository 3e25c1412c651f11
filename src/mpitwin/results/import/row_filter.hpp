#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/results/import/sheet.hpp"

namespace mpitwin::importers {

/// What the rows of a table look like.
struct Layout {
  enum class Sizes {
    /// In any order, in the first of `numbers`.
    any,
    /// Each above the last, so one that is not comes from another job.
    rising,
    /// The table has no sizes, and one row.
    none
  };

  /// The columns that must hold numbers. A line without one in the first is a banner.
  std::vector<std::size_t> numbers;
  /// Cells in a row; 0 takes it from the first row.
  std::size_t width = 0;
  /// A tool's console output, which anything may have written into. In a data file a garbled row
  /// is an error.
  bool is_console = false;
  Sizes sizes = Sizes::any;
  /// The benchmark whose loop timed its collectives, as in results::Series.
  std::string loop;
};

/// Tells the rows of one table from banners, from damaged rows and from the next program's table.
class RowFilter {
 public:
  struct Verdict {
    enum Kind {
      row,
      /// Nothing that anyone would miss.
      banner,
      damaged,
      /// The first row of another table. No later line is a row.
      foreign,
      /// Another job's row, which cannot be told from this table's. None can be trusted.
      interleaved
    } kind;
    const char* reason = "";
  };

  RowFilter(const Sheet& sheet, Layout layout) : sheet_(&sheet), layout_(std::move(layout)) {}

  const Layout& layout() const { return layout_; }
  /// Takes each line under the heading in turn. Throws InputError for a data file's garbled row.
  Verdict judge(const Line& line);

 private:
  Verdict judge_cells(const Line& line);
  Verdict refuse(const Line& line, std::size_t column) const;
  bool follows_heading(const Line& line) const;
  std::optional<Verdict> judge_size(const Line& line);
  bool looks_cut(const Line& line) const;

  const Sheet* sheet_;
  Layout layout_;
  bool has_ended_ = false;
  Line previous_row_;
  /// The last line of words since `previous_row_`.
  Line interruption_;
  /// Whether each size so far was a multiple of the one before, and whether none was below it.
  bool sizes_multiply_ = true;
  bool sizes_rise_ = true;
  /// Whether all rows so far, if there are two, end in as many decimals.
  std::optional<bool> fixed_decimals_;
};

}  // namespace mpitwin::importers
