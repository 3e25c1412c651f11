#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/analysis/pair_tables/collector.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"

/// Tables with a row and a column for each host.
namespace mpitwin::pair_tables {
namespace {

using Names = std::vector<std::string>;

constexpr int no_host = -1;

std::size_t width_of(const importers::Line& line) { return line.indent + line.cells.size(); }

bool is_matrix_row(const importers::Line& line) {
  return !line.cells.empty() && !line.text.starts_with('#') &&
         std::all_of(line.cells.begin() + 1, line.cells.end(), is_value) &&
         (line.cells.size() > 1 || line.separator != ' ');
}

/// Such as "rank 0 1 2".
bool numbers_the_columns(const importers::Line& line) {
  for (std::size_t i = 2; i < line.cells.size(); ++i) {
    const auto number = parse_integer(line.cells[i]);
    if (!number || *number < 1 || parse_integer(line.cells[i - 1]) != *number - 1) return false;
  }
  return line.cells.size() > 2;
}

/// "node1:" is node1.
std::string label_in(std::string_view cell) {
  return std::string(cell.substr(0, cell.size() - (cell.ends_with(':') ? 1 : 0)));
}

/// A spreadsheet's last row or column.
bool names_a_summary(const std::string& label) {
  return importers::mentions_any(
             importers::keywords_of(label),
             {"total", "sum", "mean", "avg", "average", "median", "min", "max"}) &&
         label.find_first_of("0123456789") == std::string::npos;
}

/// Throws InputError if `line` is the row of a host that `above` names, but holds a word.
void refuse_broken_row(const importers::Sheet& sheet, const importers::Line& above,
                       const importers::Line& line) {
  if (above.cells.size() < 3 || line.cells.size() < 3 || width_of(line) != width_of(above) ||
      std::ranges::any_of(above.cells, importers::is_quantity) ||
      std::ranges::none_of(line.cells, importers::is_quantity) ||
      std::find(above.cells.begin() + 1, above.cells.end(), line.cells.front()) ==
          above.cells.end())
    return;
  const auto word = std::find_if_not(line.cells.begin() + 1, line.cells.end(), is_value);
  if (word != line.cells.end())
    throw InputError(sheet.where(line), fmt::format("'{:.60}' is not a number", *word));
}

/// Lines of values under the line `above`. Either may name the hosts, or both, or neither.
class Matrix {
 public:
  Matrix(importers::Line above, std::vector<importers::Line> rows)
      : above_(std::move(above)), rows_(std::move(rows)) {
    if (!above_.cells.empty() && above_.cells.front() == "#")
      above_.cells.erase(above_.cells.begin());
    const Names heads = transformed(above_.cells, label_in);
    const std::set<std::string> distinct(heads.begin(), heads.end());
    Names labels;
    std::size_t width = 0;
    for (const importers::Line& row : rows_) {
      labels.push_back(label_in(row.cells.front()));
      margin_ = std::min(margin_, row.indent);
      width = std::max(width, width_of(row));
    }
    width -= margin_;
    const bool differ = std::set(labels.begin(), labels.end()).size() == labels.size();
    const auto headed =
        std::ranges::count_if(labels, [&](const auto& label) { return distinct.contains(label); });
    if (differ && distinct.size() == heads.size() && headed > 1 && headed + 1 >= count_of(labels)) {
      is_labelled_ = true;
      hosts_ = heads;
      const bool lacks_corner =
          above_.indent > margin_ || std::ranges::count(labels, heads.front()) > 0;
      if (!lacks_corner) {
        corner_ = heads.front();
        hosts_.erase(hosts_.begin());
      }
    } else if (differ && std::ranges::none_of(labels, is_value)) {
      is_labelled_ = true;
      if (width == labels.size() + 1) hosts_ = labels;
    } else if (width == rows_.size() && has_empty_diagonal()) {
      const bool has_heads =
          distinct.size() == width && heads.size() == width && names_hosts(heads);
      for (std::size_t i = 0; i < width; ++i)
        hosts_.push_back(has_heads ? heads[i] : std::to_string(i));
    }
  }

  bool is_one() const { return hosts_.size() > 2; }

  void read(Collector& collector) const {
    const importers::Sheet& sheet = collector.sheet();
    if (count_of(rows_) + 1 + std::ranges::count_if(hosts_, names_a_summary) < count_of(hosts_)) {
      throw InputError(sheet.where(rows_.back()),
                       fmt::format("a matrix of {} hosts ends here, after {} rows", hosts_.size(),
                                   rows_.size()));
    }
    Measure measure = collector.measures({corner_}, 0, rows_.front().index).front();
    std::vector<int> columns;
    columns.reserve(hosts_.size());
    for (const std::string& name : hosts_)
      columns.push_back(names_a_summary(name) ? no_host : collector.host(name, rows_.front()));
    const std::size_t first = margin_ + (is_labelled_ ? 1 : 0);
    for (std::size_t position = 0; position < rows_.size(); ++position) {
      const importers::Line& row = rows_[position];
      const int from =
          is_labelled_ ? collector.host(label_in(row.cells.front()), row) : columns[position];
      // Between spaces an empty cell leaves no trace, so only the diagonal may be empty.
      const bool skips_diagonal =
          row.separator == ' ' && width_of(rows_.front()) + 1 == first + columns.size();
      const std::size_t cells = columns.size() - (skips_diagonal ? 1 : 0);
      if (width_of(row) > first + cells ||
          (row.separator == ' ' && width_of(row) < first + cells)) {
        throw InputError(
            sheet.where(row),
            fmt::format("{} values, where the matrix has {}; write '-' for a missing one",
                        width_of(row) - first, cells));
      }
      measure.column = first;
      for (const int to : columns) {
        if (measure.column >= width_of(row)) break;
        if (skips_diagonal && to == from) continue;
        if (to != no_host) collector.add(from, to, row, measure);
        ++measure.column;
      }
    }
  }

 private:
  /// Unlike the words of a title, each is numbered or a single letter.
  static bool names_hosts(const Names& heads) {
    return std::ranges::all_of(heads, [](const std::string& head) {
      return head.find_first_of("0123456789") != std::string::npos || head.size() == 1;
    });
  }

  /// As many rows of source, destination and values as they have cells are square too.
  bool has_empty_diagonal() const {
    constexpr std::size_t most_cells_of_a_pair = 6;
    for (std::size_t i = 0; rows_.size() <= most_cells_of_a_pair && i < rows_.size(); ++i) {
      if (parse_number(cell_of(rows_[i], margin_ + i)).value_or(0) > 0) return false;
    }
    return true;
  }

  importers::Line above_;
  std::vector<importers::Line> rows_;
  std::size_t margin_ = SIZE_MAX;
  bool is_labelled_ = false;
  std::string corner_;
  /// Of the columns.
  Names hosts_;
};

}  // namespace

bool read_matrices(Collector& collector) {
  const importers::Sheet& sheet = collector.sheet();
  bool has_any = false;
  importers::Line above;
  std::vector<importers::Line> rows;
  const auto close = [&](importers::Line next) {
    if (rows.size() > 1) {
      const Matrix matrix(std::move(above), std::move(rows));
      if (matrix.is_one()) matrix.read(collector);
      has_any |= matrix.is_one();
    }
    rows.clear();
    above = std::move(next);
  };
  for (std::size_t index = 0; index < sheet.size(); ++index) {
    importers::Line line = sheet.line(index);
    // A row with no value is one cell, whatever separates the others.
    if (line.cells.size() == 1 && above.separator != ' ' &&
        line.text.find(above.separator) != line.text.npos)
      line = importers::cut_line(index, line.text, above.separator);
    if (line.text.find_first_not_of("-=+|,; \t") == line.text.npos) continue;
    if (!line.cells.empty() && names_a_summary(label_in(line.cells.front())) && !rows.empty() &&
        is_matrix_row(line))
      continue;
    refuse_broken_row(sheet, above, line);
    const bool is_heading = rows.empty() && numbers_the_columns(line) &&
                            std::ranges::count(above.cells, line.cells.front()) == 0;
    if (is_matrix_row(line) && !is_heading)
      rows.push_back(std::move(line));
    else
      close(std::move(line));
  }
  close({});
  return has_any;
}

}  // namespace mpitwin::pair_tables
