#include "mpitwin/results/import/table_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/import/reading.hpp"

namespace mpitwin::importers {
namespace {

using Words = TableColumns::Words;

bool mentions_any(std::string_view keywords, Words words) {
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return mentions(keywords, word); });
}

bool names_rate(std::string_view name) {
  return mentions_any(
      name, {"bandwidth", "bw", "throughput", "rate", "mbps", "gbps", "mb s", "gb s", "mib s",
             "b s", "bytes s", "mbit s", "gbit s", "mbytes sec", "messages s", "per"});
}

bool names_size(std::string_view name) {
  return !names_rate(name) && mentions_any(name, {"size", "bytes", "length", "len", "msgsize",
                                                  "messagesize", "nbytes", "kib", "mib"});
}

bool names_time(std::string_view name) {
  if (names_rate(name) || mentions_any(name, {"start", "stamp", "date", "std", "stddev"})) {
    return false;
  }
  return time_unit_in(name) ||
         mentions_any(name, {"time", "t", "duration", "latency", "lat", "rtt", "elapsed", "trip",
                             "roundtrip", "avg", "average", "mean", "median", "p50"});
}

/// Headings between spaces have spaces of their own: "Size  Avg Latency (us)".
std::vector<std::string> names_between_spaces(std::string_view text, std::size_t width) {
  std::vector<std::string> by_gaps;
  std::vector<std::string> by_words;
  const char* previous_end = nullptr;
  for (const std::string_view word : words_of(text)) {
    const bool is_first = previous_end == nullptr;
    if (is_first || word.data() != previous_end + 1 || *previous_end == '\t')
      by_gaps.emplace_back();
    if (is_first || (word[0] != '(' && word[0] != '[')) by_words.emplace_back();
    by_gaps.back().append(" ").append(word);
    by_words.back().append(" ").append(word);
    previous_end = word.data() + word.size();
  }
  return by_words.size() == width ? by_words : by_gaps;
}

std::vector<std::string> heading_names(std::string_view text, const Line& row) {
  text = trim(text.substr(std::min(text.find_first_not_of("# \t"), text.size())));
  for (const char separator : {row.separator, ',', ' '}) {
    const auto cells = cut_line(0, text, separator).cells;
    std::vector<std::string> names(cells.begin(), cells.end());
    if (separator == ' ') names = names_between_spaces(text, row.cells.size());
    // An index column, as pandas and R write it, has no heading.
    if (names.size() + 1 == row.cells.size() && (text.starts_with(separator) || text[0] == '"')) {
      names.emplace(names.begin());
    }
    if (names.size() < row.cells.size()) continue;
    std::ranges::transform(names, names.begin(), keywords_of);
    if (names.size() == row.cells.size() || separator != ' ') return names;
  }
  return {};
}

bool could_be_row(const Line& line) {
  const auto numbers = std::ranges::count_if(line.cells, is_quantity);
  return !line.text.starts_with('#') && numbers >= 2 &&
         (line.separator != ' ' || 2 * static_cast<std::size_t>(numbers) >= line.cells.size());
}

/// With the empty cells that it has beyond the first `margin`, so that its columns do not shift.
Line aligned_to(std::size_t margin, Line line) {
  line.cells.insert(line.cells.begin(), line.indent - std::min(line.indent, margin), {});
  return line;
}

/// Takes as the heading the nearest line above the rows that names a size or a time.
void read_table_heading(const Sheet& sheet, const Line& row, TableColumns& columns) {
  columns.names.assign(row.cells.size(), " ");
  columns.margin = row.indent;
  for (std::size_t index = row.index; index-- > 0;) {
    const std::string keywords = keywords_of(sheet.text(index));
    if (keywords == " ") continue;
    const Line heading = sheet.line(index);
    const std::size_t margin = heading.separator == row.separator ? heading.indent : row.indent;
    const auto names = heading_names(sheet.text(index), aligned_to(margin, row));
    const bool fits = std::ranges::any_of(names, names_size) ||
                      std::ranges::any_of(names, names_time) ||
                      std::ranges::any_of(names, names_rate);
    if (fits) {
      columns.names = names;
      columns.margin = margin;
      columns.heading = keywords;
      columns.first_row = index + 1;
      columns.is_osu_without_title =
          keywords.starts_with(" size avg latency us ") && sheet.text(index).starts_with('#');
      return;
    }
    if (names_rate(keywords) && row.cells.size() == 2) columns.names[1] = keywords;
  }
}

std::vector<std::size_t> columns_where(const TableColumns& columns,
                                       bool (*test)(std::string_view name)) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < columns.width; ++column) {
    if (test(columns.names[column])) found.push_back(column);
  }
  return found;
}

std::optional<std::size_t> requested_column(const TableColumns& columns, const std::string& name) {
  const auto position = parse_integer(name);
  if (!position) return columns.named({trim(keywords_of(name))});
  if (*position < 1 || static_cast<std::size_t>(*position) > columns.width) return std::nullopt;
  return static_cast<std::size_t>(*position - 1);
}

std::optional<std::size_t> time_column(const TableColumns& columns, const Line& row) {
  std::vector<std::size_t> times = columns_where(columns, names_time);
  std::erase(times, columns.size);
  if (times.size() > 1) {
    std::erase_if(times, [&](std::size_t column) {
      return column >= row.cells.size() || !is_quantity(row.cells[column]);
    });
  }
  if (times.size() == 1) return times.front();
  for (const Words preferred : {Words{"median"}, Words{"p50"}, Words{"avg", "average", "mean"}}) {
    std::vector<std::size_t> found = times;
    std::erase_if(found, [&](std::size_t column) {
      const std::string& name = columns.names[column];
      return !mentions_any(name, preferred) || mentions_any(name, {"low", "high"});
    });
    if (found.size() == 1) return found.front();
  }
  if (columns.width == 2 && !names_rate(columns.names[1 - columns.size])) return 1 - columns.size;
  return std::nullopt;
}

Line first_table_row(const Sheet& sheet) {
  for (std::size_t index = 0; index < sheet.size(); ++index) {
    if (Line line = sheet.line(index); could_be_row(line)) return line;
  }
  throw InputError(
      {sheet.file()},
      "has no row with a size and a time, so it is neither a result nor a measurement in "
      "a known format (OSU, IMB, NetPIPE, Netgauge, SimGrid's calibration, or a table)");
}

}  // namespace

bool TableColumns::time_mentions(Words words) const { return mentions_any(time_name(), words); }

std::optional<std::size_t> TableColumns::named(Words words) const {
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (std::ranges::count(words, trim(names[column])) > 0) return column;
  }
  return std::nullopt;
}

Line TableColumns::row(const Sheet& sheet, std::size_t index) const {
  return aligned_to(margin, sheet.line(index));
}

bool TableColumns::is_heading(const Line& line) const {
  return !heading.empty() && line.cells.size() > size && !is_quantity(line.cells[size]) &&
         keywords_of(line.text) == heading;
}

TableColumns find_table_columns(const Sheet& sheet, const Options& options) {
  const Line row = first_table_row(sheet);
  TableColumns columns{.first_row = row.index};
  read_table_heading(sheet, row, columns);
  columns.width = columns.names.size();

  const auto sizes = columns_where(columns, names_size);
  const bool time_comes_first = columns.width == 2 && names_time(columns.names[0]);
  columns.size = !sizes.empty() ? sizes.front() : time_comes_first ? 1 : 0;

  const auto time = options.column.empty() ? time_column(columns, columns.row(sheet, row.index))
                                           : requested_column(columns, options.column);
  if (!time || *time == columns.size) {
    throw InputError(sheet.where(row),
                     options.column.empty()
                         ? "nothing says which column holds times; give --column NAME or NUMBER"
                         : fmt::format("there is no time column '{}'", options.column));
  }
  columns.time = *time;
  return columns;
}

}  // namespace mpitwin::importers
