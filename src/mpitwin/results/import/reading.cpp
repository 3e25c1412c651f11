#include "mpitwin/results/import/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::importers {
namespace {

constexpr std::size_t most_rows_listed = 5;
constexpr double largest_size = 0x1p40;
constexpr double largest_value = 1e18;

/// The start of `text` in printable ASCII, to quote in a message.
std::string excerpt(std::string_view text) {
  std::string shown;
  for (const char c : text.substr(0, 200)) {
    const char printable = c == '\t' ? ' ' : (c >= ' ' && c <= '~' ? c : '?');
    if (printable != ' ' || !shown.ends_with(' ')) shown += printable;
  }
  return shown.size() > 60 ? shown.substr(0, 57) + "..." : shown;
}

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

/// The number that ends where `word` starts in `name`: 16 in "run_16nodes".
std::optional<int> count_before(const std::string& name, std::string_view word) {
  const std::size_t end = name.find(word);
  if (end == std::string::npos || end == 0) return std::nullopt;
  const std::size_t start = name.find_last_not_of("0123456789", end - 1) + 1;
  return count_after(fmt::format(" n {} ", name.substr(start, end - start)), "n");
}

}  // namespace

std::optional<double> time_unit_in(std::string_view keywords) {
  static const std::map<std::string_view, double> prefixes{
      {"", 1},     {"m", 1e-3},     {"milli", 1e-3}, {"u", 1e-6},
      {"n", 1e-9}, {"micro", 1e-6}, {"nano", 1e-9}};
  for (const std::string_view word : words_of(keywords)) {
    for (const std::string_view ending : {"s", "sec", "secs", "second", "seconds"}) {
      if (!word.ends_with(ending)) continue;
      const auto prefix = prefixes.find(word.substr(0, word.size() - ending.size()));
      if (prefix != prefixes.end()) return prefix->second;
    }
  }
  return std::nullopt;
}

Reading::Reading(const Sheet& sheet, const Options& options)
    : sheet_(sheet),
      options_(options),
      name_(lower_case(std::filesystem::path(sheet.file()).filename().string())) {}

void Reading::begin_run(Layout layout) {
  launches_.clear();
  layout_ = std::move(layout);
  previous_row_ = {};
  fixed_decimals_.reset();
}

bool Reading::is_row(const Line& line) {
  const auto holds_number = [&line](std::size_t column) {
    return column < line.cells.size() && is_quantity(line.cells[column]);
  };
  if (line.text.starts_with('#')) return false;
  const auto fault = std::ranges::find_if_not(layout_.numbers, holds_number);
  if (fault == layout_.numbers.begin()) {
    if (line.cells.size() != layout_.width) return false;
    if (holds_number(layout_.numbers.back()))
      refuse_row(line, *fault);
    else if (!layout_.is_console && starts_with_digit(line.cells[*fault]))
      leave_out(line, "its cells are not plain numbers");
    return false;
  }
  if (fault != layout_.numbers.end()) {
    refuse_row(line, *fault);
    return false;
  }
  if (layout_.width == 0) layout_.width = line.cells.size();
  if (line.cells.size() > layout_.width && holds_number(layout_.width)) {
    throw InputError(sheet_.where(line),
                     fmt::format("'{}' has {} columns where {} were expected", excerpt(line.text),
                                 line.cells.size(), layout_.width));
  }
  if (sheet_.ends_within(line) && looks_cut(line)) {
    leave_out(line, "the file seems to be cut off");
    return false;
  }
  if (!previous_row_.cells.empty()) {
    fixed_decimals_ =
        fixed_decimals_.value_or(true) && characters_after_point(previous_row_.cells.back()) ==
                                              characters_after_point(line.cells.back());
  }
  previous_row_ = line;
  return true;
}

void Reading::refuse_row(const Line& line, std::size_t column) {
  const bool is_garbled =
      !layout_.is_console && line.cells.size() == layout_.width && !sheet_.ends_within(line) &&
      !says_no_value(line.cells[column]) &&
      (column != layout_.numbers.front() || starts_with_digit(line.cells[column]));
  if (!is_garbled) return leave_out(line, "it is no measurement");
  throw InputError(sheet_.where(line),
                   fmt::format("'{}' is not a number", excerpt(line.cells[column])));
}

/// A last line without its end is usually whole. A cut one lacks cells, the decimals that every
/// other row has, or so many digits that its value is out of line.
bool Reading::looks_cut(const Line& line) const {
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

Bytes Reading::size_at(const Line& line, std::size_t column, double unit) const {
  const std::string_view cell = line.cells[column];
  const auto number = sheet_.number(line, column);
  const auto with_unit = number ? std::nullopt : parse_bytes(cell);
  const double bytes = number ? *number * unit : with_unit ? static_cast<double>(*with_unit) : -1;
  if (bytes < 0 || bytes > largest_size || std::abs(bytes - std::round(bytes)) > 1e-3) {
    throw InputError(
        sheet_.where(line),
        fmt::format("'{}' is not a size: a whole number of bytes up to 1 TiB", excerpt(cell)));
  }
  return static_cast<Bytes>(std::round(bytes));
}

double Reading::value_at(const Line& line, std::size_t column, double unit) const {
  const auto number = sheet_.number(line, column);
  const double value = number ? *number * unit : parse_seconds(line.cells[column]).value_or(-1);
  if (value < 0 || value > largest_value) {
    throw InputError(sheet_.where(line),
                     fmt::format("'{}' cannot be a measurement: it is negative or out of range",
                                 excerpt(line.cells[column])));
  }
  return value;
}

bool Reading::is_named(std::string_view hint) const {
  return name_.find(hint) != std::string::npos;
}

results::Key Reading::ping_pong(const std::string& metric) {
  std::string level = options_.level;
  if (level.empty()) {
    const bool is_within = is_named("loopback") || is_named("intranode") || is_named("on_node");
    const bool is_between = is_named("remote") || is_named("internode") || is_named("off_node");
    if (is_within != is_between) {
      level = is_within ? "on_node" : "off_node";
      note(fmt::format("taken as {} from its name (--level overrides)", level));
    }
  }
  return {.kernel = kernel_name::ping_pong, .level = level, .ranks = 2, .metric = metric};
}

results::Key Reading::of_job(const std::string& kernel, const std::string& variant,
                             const std::string& metric, JobSize job, const Location& where) {
  if (!job.ranks) job.ranks = options_.ranks;
  for (const std::string_view word : {"processes", "procs", "ranks"}) {
    if (!job.ranks) job.ranks = count_before(name_, word);
  }
  if (!job.ranks) {
    throw InputError(
        where, fmt::format("nothing says how many ranks ran this {}; give --ranks N", variant));
  }
  if (!job.hosts && options_.ranks_per_host) {
    ranks_per_host_[*job.ranks] = *options_.ranks_per_host;
  } else if (const auto hosts = job.hosts ? job.hosts : count_before(name_, "nodes")) {
    ranks_per_host_[*job.ranks] = (*job.ranks + *hosts - 1) / *hosts;
  }
  return {.kernel = kernel, .variant = variant, .ranks = *job.ranks, .metric = metric};
}

void Reading::add_sample(results::Key key, Bytes bytes, double seconds) {
  key.bytes = bytes;
  add(std::move(key), seconds, "s", false);
}

void Reading::add_average(results::Key key, Bytes bytes, double value, const std::string& unit) {
  key.bytes = bytes;
  add(std::move(key), value, unit, true);
}

void Reading::add(results::Key key, double value, const std::string& unit, bool is_average) {
  const auto [entry, is_new] = series_of_key_.try_emplace(key, result_.series.size());
  const std::string loop = results::is_collective(key) ? layout_.loop : "";
  if (is_new) result_.series.push_back({std::move(key), unit, {}, is_average, loop});
  results::Series& series = result_.series[entry->second];
  if (series.loop != loop) {
    throw InputError({sheet_.file()},
                     describe(series.key) + " is there from two benchmarks; split the file");
  }
  if (series.averages_only != is_average) {
    throw InputError({sheet_.file()}, describe(series.key) +
                                          " is there as averages and as single samples; split the "
                                          "file");
  }
  std::size_t launch = series.launches.size();
  if (!is_average) launch = launches_.try_emplace({entry->second, launch_}, launch).first->second;
  if (launch == series.launches.size()) series.launches.emplace_back();
  series.launches[launch].add(value);
}

void Reading::leave_out(const Line& line, const std::string& reason) {
  if (++rows_left_out_ > most_rows_listed) return;
  left_out_.push_back(
      located(sheet_.where(line), fmt::format("left out '{}': {}", excerpt(line.text), reason)));
}

void Reading::note(const std::string& text, results::Note::Kind kind) {
  result_.add_note({kind, "", located({sheet_.file()}, text)});
}

results::Result Reading::finish() {
  if (result_.series.empty()) {
    throw InputError({sheet_.file()},
                     "holds no measurement" + (left_out_.empty() ? "" : "; " + left_out_.front()));
  }
  for (const std::string& text : left_out_) {
    result_.add_note({results::Note::Kind::warning, "", text});
  }
  if (rows_left_out_ > most_rows_listed) {
    note(fmt::format("left out {} more lines", rows_left_out_ - most_rows_listed),
         results::Note::Kind::warning);
  }
  if (!ranks_per_host_.empty()) result_.tables.push_back(placement_table(ranks_per_host_));
  return std::move(result_);
}

}  // namespace mpitwin::importers
