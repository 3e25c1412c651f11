#include "mpitwin/report/sweep_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"

namespace mpitwin::report {
namespace {

/// Follows the varied keys and "status".
constexpr std::string_view sweep_marker = "beyond_calibration";

Row csv_cells(std::string_view line, char separator) {
  Row cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (quoted && line.substr(i, 2) == R"("")") {
      cells.back() += line[i++];
    } else if (line[i] == '"') {
      quoted = !quoted;
    } else if (line[i] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  for (std::string& cell : cells) {
    cell = std::string(trim(cell));
    const bool is_guarded = cell.starts_with('\'') && cell.find_first_of("=+-@") == 1;  // by to_csv
    if (is_guarded) cell.erase(0, 1);
  }
  return cells;
}

/// From "uplink.bandwidth=2x is 48 GB/s; 2:1; assumed | ...".
std::map<std::string, std::string> links_in_cell(std::string cell) {
  constexpr std::string_view verb = " is ";
  std::ranges::replace(cell, ';', ',');
  std::map<std::string, std::string> links;
  for (const std::string_view part : split(cell, '|')) {
    const std::size_t end = part.rfind(verb);
    if (end != part.npos)
      links.emplace(trim(part.substr(0, end)), trim(part.substr(end + verb.size())));
  }
  return links;
}

SweepRow sweep_row(const Row& heading, const Row& cells, const Location& where) {
  const auto text = [&](const std::string& name) {
    const auto column = std::ranges::find(heading, name);
    if (column == heading.end()) throw InputError(where, "the sweep has no column " + name);
    return cells[static_cast<std::size_t>(column - heading.begin())];
  };
  const auto text_if_any = [&](const std::string& name) {
    return std::ranges::count(heading, name) > 0 ? text(name) : "";
  };
  const auto number = [&](const std::string& name) {
    const auto value = parse_number(text(name));
    if (value.value_or(-1) >= 0) return *value;
    throw InputError(where, fmt::format("{} is '{}', not a number from 0 on with a decimal point",
                                        name, text(name)));
  };
  SweepRow row{.kernel = text("kernel"),
               .metric = text("metric"),
               .unit = text("unit"),
               .variant = text("variant"),
               .level = text("level"),
               .ranks = fmt::format("{:.0f} ranks", number("ranks")),
               .size = format_bytes(static_cast<Bytes>(std::min(number("bytes"), 0x1p62))),
               .median = number("p50"),
               .basis = lower_case(text_if_any("basis")),
               .expected_error = parse_number(text_if_any("expected_error")),
               .algorithm = text_if_any("algorithm"),
               .links = links_in_cell(text_if_any("links"))};
  if (std::ranges::count(heading, "basis") == 0 && !text(std::string(sweep_marker)).empty())
    row.basis = "extrapolated";  // all that a sweep of release 0.1 says
  if (!text("p50_low").empty()) {
    row.low = number("p50_low");
    row.high = number("p50_high");
  }
  return row;
}

}  // namespace

bool is_sweep(const std::string& path) {
  if (std::filesystem::is_directory(path)) return true;
  if (!std::filesystem::is_regular_file(path)) return false;  // a pipe can be read only once
  const std::string text = read_file(path);
  return !text.starts_with('{') && lower_case(text.substr(0, 4096)).find(sweep_marker) != text.npos;
}

SweepTable load_sweep(const std::string& path) {
  const std::string file = std::filesystem::is_directory(path) ? path + "/sweep.csv" : path;
  const std::string text = read_file(file);
  const std::vector<std::string_view> lines = lines_of(text);
  SweepTable table;
  Row heading;
  char separator = ',';
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (heading.empty()) {
      const std::string lower = lower_case(lines[index]);
      const std::size_t marker = lower.find(sweep_marker);
      if (marker == std::string::npos) continue;
      separator = lower[std::min(lower.find_first_of(",;\t", marker), lower.size())];
      heading = csv_cells(lower, separator);
      table.keys = csv_cells(lines[index], separator);  // a switch's name keeps its capitals
      table.keys.resize(
          static_cast<std::size_t>(std::ranges::find(heading, "status") - heading.begin()));
      if (table.keys.empty() || table.keys.size() + 1 >= heading.size() ||
          heading[table.keys.size() + 1] != sweep_marker) {
        throw InputError(
            {file, index + 1},
            "the columns must start with the varied keys, status and beyond_calibration");
      }
      for (std::string& key : table.keys) {
        if (key.starts_with("set_") && std::ranges::count(heading, key.substr(4)) > 0)
          key.erase(0, 4);
      }
      continue;
    }
    const Row cells = csv_cells(lines[index], separator);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    if (cells.size() < heading.size()) throw InputError({file, index + 1}, "the row is cut off");
    Row values(cells.begin(), cells.begin() + std::ssize(table.keys));
    const std::string status = lower_case(cells[table.keys.size()]);
    if (status != "ok" && status != "failed") {
      throw InputError({file, index + 1}, fmt::format("status is '{}', not ok or failed", status));
    }
    if (status == "failed") {
      table.failed.push_back(std::move(values));
      continue;
    }
    table.rows.push_back(sweep_row(heading, cells, {file, index + 1}));
    table.rows.back().values = std::move(values);
  }
  if (table.rows.empty() && table.failed.empty()) {
    throw InputError({file}, "holds no points of a sweep, as `mpitwin sweep` writes them");
  }
  const auto origin = std::filesystem::path(file).replace_filename(sweep_origin_file);
  if (std::filesystem::path(file).filename() == "sweep.csv" && std::filesystem::exists(origin))
    table.origin = results::load(origin);
  return table;
}

std::vector<std::vector<const SweepRow*>> rows_by_metric(const SweepTable& table) {
  std::map<Row, std::vector<const SweepRow*>> metrics;
  for (const SweepRow& row : table.rows)
    metrics[{row.kernel, row.metric, row.unit}].push_back(&row);
  return transformed(metrics, [](const auto& metric) { return metric.second; });
}

bool tells_apart(const std::vector<const SweepRow*>& rows, SweepField field) {
  std::map<Row, std::string> first;
  return std::ranges::any_of(rows, [&](const SweepRow* row) {
    return first.emplace(row->values, row->*field).first->second != row->*field;
  });
}

}  // namespace mpitwin::report
