#include "mpitwin/results/import/table_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/import/reading.hpp"

namespace mpitwin::importers {
namespace {

using Words = TableColumns::Words;

bool names_rate(std::string_view name) {
  const auto words = words_of(name);
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] != "s" && words[i] != "sec") continue;
    std::string_view amount = words[i - 1];
    if (amount.size() > 1 && amount.ends_with('s')) amount.remove_suffix(1);
    if (amount == "msg" || amount == "message" || amount == "op") return true;
    amount.remove_prefix(std::min(amount.find_first_not_of("kmgti"), amount.size()));
    if (amount == "b" || amount == "byte" || amount == "bit") return true;
  }
  return mentions_any(name,
                      {"bandwidth", "bw", "throughput", "rate", "mbps", "gbps", "mpps", "per"});
}

bool names_count(std::string_view name) {
  return mentions_any(
             name, {"count", "elements", "elems", "items", "floats", "doubles", "ints", "words"}) &&
         !mentions_any(name, {"byte", "bytes"});
}

bool names_size(std::string_view name) {
  if (mentions_any(name, {"window", "comm", "communicator", "world", "job", "group", "batch"}))
    return false;
  return !names_rate(name) && !names_count(name) &&
         mentions_any(name, {"size", "sizes", "bytes", "byte", "length", "msglen", "payload", "len",
                             "msgsize", "messagesize", "nbytes", "kib", "mib"});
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
    if (is_first || word.data() != previous_end + 1 || *previous_end == '\t' || word[0] == '#')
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
      columns.separator = heading.separator;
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

std::size_t size_column(const TableColumns& columns, const Options& options,
                        const Location& where) {
  if (!options.size_column.empty()) {
    if (const auto column = requested_column(columns, options.size_column)) return *column;
    throw InputError(where, fmt::format("there is no size column '{}'", options.size_column));
  }
  std::vector<std::size_t> sizes = columns_where(columns, names_size);
  if (sizes.size() == 1) return sizes.front();
  for (const Words preferred : {Words{"bytes"}, Words{"size"}}) {
    if (const auto column = columns.named(preferred)) return *column;
  }
  std::erase_if(sizes, [&](std::size_t column) {
    return !mentions_any(columns.names[column], {"msg", "message"});
  });
  if (sizes.size() == 1) return sizes.front();
  if (const auto column = columns.named({"b", "msg", "message"})) return *column;
  const auto counts = columns_where(columns, names_count);
  if (counts.size() == 1 && columns.type()) return counts.front();
  if (columns.heading.empty()) return 0;
  throw InputError(
      where,
      counts.empty()
          ? "nothing says which column holds the sizes; give --size-column NAME or NUMBER"
          : fmt::format("'{}' counts elements of unknown size; add a column 'type' or 'bytes', or "
                        "give --size-column if they are bytes",
                        trim(columns.names[counts.front()])));
}

bool heads_sizes_and_times(const Line& line) {
  const auto names = transformed(line.cells, keywords_of);
  return std::ranges::any_of(names, names_size) && std::ranges::any_of(names, names_time);
}

/// That under a heading of sizes and times, if one is near the top: other tables may come first.
Line first_table_row(const Sheet& sheet) {
  constexpr std::size_t near = 1000;
  std::optional<Line> first;
  bool is_headed = false;
  for (std::size_t index = 0; index < sheet.size() && (!first || index < near); ++index) {
    Line line = sheet.line(index);
    if (!could_be_row(line)) {
      is_headed = is_headed ||
                  (std::ranges::none_of(line.cells, is_quantity) && heads_sizes_and_times(line));
    } else if (is_headed) {
      return line;
    } else if (!first) {
      first = std::move(line);
    }
  }
  if (first) return *first;
  throw InputError(
      {sheet.file()},
      "has no row with a size and a time, so it is neither a result nor a measurement in "
      "a known format (" +
          join(format_names(), ", ") + ")");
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
  Line line = sheet.line(index);
  if (line.separator != separator && !heading.empty()) {
    // What looked like its separator may be a cell's text.
    Line recut = cut_line(index, line.text, separator);
    if (recut.indent == margin && recut.cells.size() > std::max(size, time) &&
        is_quantity(recut.cells[size]) && is_quantity(recut.cells[time]))
      return recut;
  }
  return aligned_to(margin, std::move(line));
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

  columns.size = size_column(columns, options, sheet.where(row));
  columns.counts_elements = options.size_column.empty() && names_count(columns.names[columns.size]);

  const auto time = options.column.empty() ? time_column(columns, aligned_to(columns.margin, row))
                                           : requested_column(columns, options.column);
  if (!time || *time == columns.size) {
    throw InputError(sheet.where(row),
                     options.column.empty()
                         ? "nothing says which column holds times; give --column NAME or NUMBER"
                         : fmt::format("there is no time column '{}'", options.column));
  }
  if (names_rate(columns.names[*time]) && !mentions(columns.names[*time], "per")) {
    throw InputError(sheet.where(row), fmt::format("the column '{}' holds rates, not times",
                                                   trim(columns.names[*time])));
  }
  columns.time = *time;
  return columns;
}

}  // namespace mpitwin::importers
