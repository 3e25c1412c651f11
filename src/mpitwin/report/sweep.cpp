#include "mpitwin/report/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/series_charts.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_sweep_lines = 7;

/// The first varied key as an axis.
struct SweepAxis {
  Axis axis;
  std::map<std::string, double> positions;
};

std::optional<double> quantity_in(const std::string& unit, std::string_view text) {
  if (unit == "s") return parse_seconds(text);
  if (unit == "B/s") return parse_rate(text);
  if (unit == "x")
    return text.ends_with('x') ? parse_number(text.substr(0, text.size() - 1)) : std::nullopt;
  if (unit != "B") return parse_number(text);
  const auto bytes = parse_bytes(text);
  return bytes ? std::optional(static_cast<double>(*bytes)) : std::nullopt;
}

/// What the value of a varied key made of its links; empty if it edits none.
std::string links_after(const SweepRow& row, const Row& keys, std::size_t key) {
  const auto found = row.links.find(keys[key] + '=' + row.values[key]);
  return found == row.links.end() ? "" : found->second;
}

/// " (1x is 24 GB/s, 1:1, assumed)", unless that depends on the other keys.
std::string scale_of_links(const SweepTable& table) {
  const auto unedited =
      std::ranges::find(table.rows, "1x", [](const SweepRow& row) { return row.values[0]; });
  const SweepRow& anchor = unedited == table.rows.end() ? table.rows.front() : *unedited;
  const std::string links = links_after(anchor, table.keys, 0);
  const bool varies = std::ranges::any_of(table.rows, [&](const SweepRow& row) {
    return row.values[0] == anchor.values[0] && links_after(row, table.keys, 0) != links;
  });
  return links.empty() || varies ? "" : fmt::format(" ({} is {})", anchor.values[0], links);
}

std::string point_note(const SweepRow& row, const Row& keys) {
  Row parts;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string links = links_after(row, keys, i);
    if (!links.empty()) parts.push_back(fmt::format("{} is {}", keys[i], links));
  }
  if (!row.algorithm.empty()) parts.push_back("algorithm " + row.algorithm);
  if (!row.basis.empty()) parts.push_back("basis " + row.basis);
  return join(parts, "; ");
}

SweepAxis sweep_axis(const SweepTable& table) {
  std::vector<std::string> values;
  for (const SweepRow& row : table.rows) {
    if (std::ranges::count(values, row.values[0]) == 0) values.push_back(row.values[0]);
  }
  SweepAxis x{{.label = table.keys[0] + scale_of_links(table)}};
  for (const std::string unit : {"", "x", "B", "s", "B/s"}) {
    if (!std::ranges::all_of(
            values, [&](const std::string& v) { return quantity_in(unit, v).has_value(); })) {
      continue;
    }
    for (const std::string& value : values) {
      x.positions[value] = quantity_in(unit, value).value_or(0);
      x.axis.ticks.push_back(x.positions[value]);
    }
    const auto [least, most] = std::ranges::minmax(x.axis.ticks);
    x.axis.unit = unit;
    x.axis.logarithmic = least > 0 && most >= 8 * least;
    return x;
  }
  for (const std::string& value : values) {
    x.positions[value] = static_cast<double>(x.axis.categories.size());
    x.axis.categories.push_back(value);
  }
  return x;
}

bool is_constant(const std::vector<const SweepRow*>& rows, SweepField field) {
  return std::ranges::all_of(rows,
                             [&](const SweepRow* row) { return row->*field == rows[0]->*field; });
}

template <class Item>
Item& named(std::vector<Item>& items, std::string Item::*field, const std::string& name) {
  const auto found = std::ranges::find(items, name, field);
  if (found != items.end()) return *found;
  items.emplace_back().*field = name;
  return items.back();
}

void finish_sweep_chart(Chart& chart, const SweepAxis& x, const Axis& y) {
  chart.x = x.axis;
  chart.y = y;
  for (Line& line : chart.lines) {
    std::ranges::stable_sort(line.points, {}, &Point::x);
    if (!x.axis.categories.empty()) line.style = Line::Style::dots;
  }
  choose_y_scale(chart);
}

std::vector<Chart> charts_of_metric(const std::vector<const SweepRow*>& rows, const Row& keys,
                                    const SweepAxis& x) {
  std::vector<SweepField> in_names;
  for (const SweepField field : {&SweepRow::variant, &SweepRow::level, &SweepRow::ranks}) {
    if (tells_apart(rows, field) || (field == &SweepRow::variant && is_constant(rows, field))) {
      in_names.push_back(field);
    }
  }
  const bool by_size = tells_apart(rows, &SweepRow::size) || is_constant(rows, &SweepRow::size);
  const Axis y = value_axis({.key = {.metric = rows.front()->metric}, .unit = rows.front()->unit});
  const auto place_of = [&](const SweepRow& row) {
    Row name;
    for (const SweepField field : in_names) name.push_back(row.*field);
    for (std::size_t i = 1; i < keys.size(); ++i) name.push_back(keys[i] + " " + row.values[i]);
    std::erase(name, "");
    return std::pair(fmt::format("{} {}{}", row.kernel, y.label, by_size ? ", " + row.size : ""),
                     name);
  };
  std::map<std::pair<std::string, Row>, std::set<std::string>> algorithms;
  for (const SweepRow* row : rows) algorithms[place_of(*row)].insert(row->algorithm);

  std::vector<Chart> charts;
  std::map<std::string, std::set<std::string>> doubts;
  for (const SweepRow* row : rows) {
    auto [title, name] = place_of(*row);
    // A line from one algorithm to another would pass for an effect of the varied key.
    if (algorithms[{title, name}].size() > 1) name.push_back("algorithm " + row->algorithm);
    Chart& chart = named(charts, &Chart::title, title);
    named(chart.lines, &Line::name, join(name, ", "))
        .points.push_back({x.positions.at(row->values[0]), row->median, row->low, row->high,
                           row->is_doubtful(), point_note(*row, keys)});
    if (!row->is_doubtful()) continue;
    std::set<std::string>& bases = doubts[title];
    bases.insert(row->basis);
    chart.marked_means = join({bases.begin(), bases.end()}, " or ");
  }
  for (Chart& chart : charts) finish_sweep_chart(chart, x, y);
  return charts;
}

/// As several, if it has more lines than there are colours.
void append_readable(std::vector<Chart>& charts, const Chart& chart) {
  const std::size_t parts = (chart.lines.size() - 1) / most_sweep_lines + 1;
  for (std::size_t i = 0; i < chart.lines.size(); ++i) {
    if (i % most_sweep_lines == 0) {
      const std::string part =
          parts == 1 ? "" : fmt::format(" ({} of {})", i / most_sweep_lines + 1, parts);
      charts.push_back({chart.title + part, chart.x, chart.y, {}, {}, chart.marked_means});
    }
    charts.back().lines.push_back(chart.lines[i]);
  }
}

}  // namespace

std::vector<Chart> charts_of(const SweepTable& table) {
  if (table.rows.empty()) return {};
  const SweepAxis x = sweep_axis(table);
  std::vector<Chart> charts;
  for (const std::vector<const SweepRow*>& rows : rows_by_metric(table)) {
    for (const Chart& chart : charts_of_metric(rows, table.keys, x)) append_readable(charts, chart);
  }
  return charts;
}

std::vector<NamedChart> sweep_charts(const std::string& path) {
  std::vector<NamedChart> named_charts;
  std::map<std::string, int> uses;
  for (Chart& chart : charts_of(load_sweep(path))) {
    std::string stem;
    for (const char c : chart.title.substr(0, chart.title.rfind(" ("))) {
      const bool is_plain = std::isalnum(static_cast<unsigned char>(c)) != 0;
      if (is_plain || !stem.ends_with('_')) stem += is_plain ? c : '_';
    }
    if (const int use = ++uses[stem]; use > 1) stem += fmt::format("__{}", use);
    named_charts.push_back({stem, std::move(chart)});
  }
  return named_charts;
}

}  // namespace mpitwin::report
