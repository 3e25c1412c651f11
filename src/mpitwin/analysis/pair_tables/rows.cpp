#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "mpitwin/analysis/pair_tables/collector.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"

/// Tables with a row for each pair.
namespace mpitwin::pair_tables {
namespace {

using importers::Line;
using importers::Sheet;

/// One for each column. Between spaces, "latency (us)" is one.
std::vector<std::string> headings_in(const Line& line) {
  std::vector<std::string> headings(line.indent);
  for (const std::string_view cell : line.cells) {
    if (line.separator == ' ' && cell == "#") continue;
    if (line.separator == ' ' && !headings.empty() && cell.find_first_of("([") == 0)
      headings.back() += cell;
    else
      headings.emplace_back(cell);
  }
  return headings;
}

struct RowLayout {
  RowColumns columns;
  std::vector<Measure> measures;
  std::size_t width = 0;
  char separator = ' ';
  /// It is the text form of `model export`.
  bool is_percent_encoded = false;
};

Line cut_like(const Sheet& sheet, std::size_t index, char separator) {
  const std::string_view text = sheet.text(index);
  const bool lacks_tabs = separator == '\t' && text.find('\t') == std::string_view::npos;
  return importers::cut_line(index, text, lacks_tabs ? ' ' : separator);
}

/// Reads the rows of one layout, and passes over banners and other programs' tables.
class RowReader {
 public:
  RowReader(Collector& collector, RowLayout layout)
      : collector_(collector), layout_(std::move(layout)) {}

  void read(std::size_t begin, std::size_t end, bool is_under_heading) {
    follows_row_ = is_under_heading;
    for (std::size_t index = begin; index < end; ++index) {
      const Line line = cut_like(collector_.sheet(), index, layout_.separator);
      if (!line.cells.empty() && !trim(line.text).starts_with('#')) follows_row_ = read_row(line);
    }
  }

 private:
  /// A name as it was before `to_csv` or the text form made it safe.
  std::string name_in(const Line& line, std::size_t column) const {
    std::string_view cell = cell_of(line, column);
    if (layout_.is_percent_encoded) return percent_decode(cell);
    if (cell.starts_with('\'') && cell.find_first_of("=+-@") == 1) cell.remove_prefix(1);
    return boost::replace_all_copy(std::string(cell), "\"\"", "\"");
  }

  /// Empty if the line is a row.
  std::string misfit_of(const Line& line) const {
    const std::size_t cells = line.indent + line.cells.size();
    if (cells > layout_.width || (line.separator == ' ' && cells < layout_.width))
      return fmt::format("{} cells, where the table has {}", cells, layout_.width);
    for (const Measure& measure : layout_.measures) {
      if (!is_value(cell_of(line, measure.column)))
        return fmt::format("'{:.60}' is not a number", cell_of(line, measure.column));
    }
    return "";
  }

  bool has_number(const Line& line) const {
    return std::ranges::any_of(layout_.measures, [&](const Measure& measure) {
      return importers::is_quantity(cell_of(line, measure.column));
    });
  }

  double size_in(const Line& line) const {
    if (!layout_.columns.size) return 0;
    const std::string_view cell = cell_of(line, *layout_.columns.size);
    if (const auto bytes = parse_bytes(cell); bytes && *bytes <= limits::message_bytes)
      return static_cast<double>(*bytes);
    throw InputError(collector_.sheet().where(line),
                     fmt::format("'{:.60}' is not a message's size", cell));
  }

  bool read_row(const Line& line) {
    const std::string from = name_in(line, layout_.columns.from);
    const std::string to = name_in(line, layout_.columns.to);
    if (from.empty() || to.empty()) return false;
    const int known = (collector_.knows(from) ? 1 : 0) + (collector_.knows(to) ? 1 : 0);
    if (const std::string misfit = misfit_of(line); !misfit.empty()) {
      const bool resembles_row = known == 1 || (follows_row_ && has_number(line));
      if (known < 2 && (line.separator == ' ' || !resembles_row)) return false;
      if (!collector_.sheet().ends_within(line))
        throw InputError(collector_.sheet().where(line), misfit);
      collector_.note_failure(line);
      return false;
    }
    if (known == 0 && !(has_number(line) && (follows_row_ || collector_.is_empty()))) return false;

    const int source = collector_.host(from, line);
    const int destination = collector_.host(to, line);
    bool is_whole = true;
    for (const Measure& measure : layout_.measures)
      is_whole &= collector_.add(source, destination, line, measure, size_in(line));
    if (!is_whole) collector_.note_failure(line);
    return true;
  }

  Collector& collector_;
  RowLayout layout_;
  bool follows_row_ = false;
};

bool can_be_name(std::string_view cell) {
  return !cell.empty() && !cell.ends_with(':') &&
         (parse_integer(cell) || !importers::is_quantity(cell));
}

/// A title can have the words of a heading, but no rows that fit it.
bool heads_a_row(const Sheet& sheet, const Line& heading, std::size_t width,
                 const RowColumns& columns) {
  constexpr std::size_t reach = 4;
  const std::size_t end = std::min(heading.index + reach + 1, sheet.size());
  for (std::size_t index = heading.index - std::min(heading.index, reach); index < end; ++index) {
    const Line line = cut_like(sheet, index, heading.separator);
    if (line.indent + line.cells.size() != width ||
        std::ranges::none_of(line.cells, importers::is_quantity))
      continue;
    if (can_be_name(cell_of(line, columns.from)) && can_be_name(cell_of(line, columns.to)))
      return true;
  }
  return false;
}

}  // namespace

bool read_headed_rows(Collector& collector) {
  const Sheet& sheet = collector.sheet();
  std::vector<std::pair<std::size_t, RowLayout>> tables;
  for (std::size_t index = 0; index < sheet.size(); ++index) {
    const Line line = cut_like(sheet, index, sheet.line(index).separator);
    if (std::ranges::any_of(line.cells, importers::is_quantity)) continue;
    const std::vector<std::string> headings = headings_in(line);
    const auto columns = row_columns(headings);
    if (!columns || !heads_a_row(sheet, line, headings.size(), *columns)) continue;
    const std::size_t first = std::max({columns->from, columns->to, columns->size.value_or(0)}) + 1;
    tables.emplace_back(
        index, RowLayout{*columns, collector.measures(headings, first, index, columns->is_own),
                         headings.size(), line.separator, line.text.starts_with("#i\t")});
  }
  for (std::size_t table = 0; table < tables.size(); ++table) {
    const std::size_t end = table + 1 < tables.size() ? tables[table + 1].first : sheet.size();
    RowReader(collector, tables[table].second).read(tables[table].first + 1, end, true);
  }
  // Where each rank prints its own rows, some come before rank 0's heading.
  if (!tables.empty())
    RowReader(collector, tables.front().second).read(0, tables.front().first, false);
  return !tables.empty();
}

bool read_bare_rows(Collector& collector) {
  const Sheet& sheet = collector.sheet();
  const auto is_row = [](const Line& line) {
    return line.cells.size() > 2 && !line.text.starts_with('#') &&
           std::all_of(line.cells.begin() + 2, line.cells.end(), importers::is_quantity) &&
           can_be_name(line.cells[0]) && can_be_name(line.cells[1]);
  };
  for (std::size_t index = 0; index + 1 < sheet.size(); ++index) {
    const Line line = cut_like(sheet, index, sheet.line(index).separator);
    const Line next = cut_like(sheet, index + 1, line.separator);
    if (!is_row(line) || !is_row(next) || next.cells.size() != line.cells.size()) continue;
    const std::size_t width = line.indent + line.cells.size();
    std::vector<std::string> headings;
    if (index > 0) headings = headings_in(cut_like(sheet, index - 1, line.separator));
    if (headings.size() != width) headings.assign(width, "");
    // The first two are the hosts, whatever a title above them says.
    std::fill_n(headings.begin(), line.indent + 2, "");
    RowReader(collector, {{.from = line.indent, .to = line.indent + 1},
                          collector.measures(headings, line.indent + 2, index),
                          width,
                          line.separator})
        .read(index, sheet.size(), true);
    return true;
  }
  return false;
}

}  // namespace mpitwin::pair_tables
