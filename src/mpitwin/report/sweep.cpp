#include "mpitwin/report/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/scale.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/report/sweep_table.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_sweep_charts_in_a_page = 40;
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

using SweepField = std::string SweepRow::*;

/// A field tells series apart only if it does so within one point. Otherwise it is constant, or
/// follows the varied keys, as `ranks` may.
bool tells_apart(const std::vector<const SweepRow*>& rows, SweepField field) {
  std::map<Row, std::string> first;
  return std::ranges::any_of(rows, [&](const SweepRow* row) {
    return first.emplace(row->values, row->*field).first->second != row->*field;
  });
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
  for (std::size_t i = 0; i < chart.lines.size(); ++i) {
    if (i % most_sweep_lines == 0) {
      charts.push_back({chart.title, chart.x, chart.y, {}, {}, chart.marked_means});
    }
    charts.back().lines.push_back(chart.lines[i]);
  }
}

std::vector<Chart> charts_of(const SweepTable& table) {
  if (table.rows.empty()) return {};
  std::map<Row, std::vector<const SweepRow*>> metrics;
  for (const SweepRow& row : table.rows)
    metrics[{row.kernel, row.metric, row.unit}].push_back(&row);
  const SweepAxis x = sweep_axis(table);
  std::vector<Chart> charts;
  for (const auto& [metric, rows] : metrics) {
    for (const Chart& chart : charts_of_metric(rows, table.keys, x)) append_readable(charts, chart);
  }
  return charts;
}

/// The line that changes most, in words.
std::string strongest_effect(const std::vector<Chart>& charts) {
  std::string sentence = "No series of the sweep has two points.";
  double strongest = -1;
  for (const Chart& chart : charts) {
    for (const Line& line : chart.lines) {
      const auto [least, most] = std::ranges::minmax(line.points, {}, &Point::y);
      if (line.points.size() < 2 || least.y <= 0 || most.y / least.y <= strongest) continue;
      strongest = most.y / least.y;
      sentence =
          strongest < 1.001
              ? fmt::format("Varying {} changes nothing.", chart.x.label)
              : fmt::format(
                    "Varying {} matters most for {}{}: {} at {} and {} at {}, a factor of {:.3g}.",
                    chart.x.label, chart.title, line.name.empty() ? "" : " (" + line.name + ")",
                    label_on(chart.y, least.y), label_on(chart.x, least.x),
                    label_on(chart.y, most.y), label_on(chart.x, most.x), strongest);
    }
  }
  return sentence;
}

void conclude_doubts(Page& page, const SweepTable& table) {
  for (const auto& [basis, why] :
       {std::pair("assumed", "rest on a link, path or algorithm that nothing measured"),
        {"extrapolated", "lie beyond the sizes, hosts or ranks a host that were measured"}}) {
    const auto count = std::ranges::count(table.rows, basis, &SweepRow::basis);
    if (count == 0) continue;
    page.conclude(fmt::format("{} of {} medians are {}, and ringed: they {}.", count,
                              table.rows.size(), basis, why));
  }
}

void conclude_algorithms(Page& page, const SweepTable& table) {
  std::map<Row, std::set<std::string>> algorithms;
  for (const SweepRow& row : table.rows)
    algorithms[{row.kernel, row.variant, row.size}].insert(row.algorithm);
  std::set<std::string> changing;
  for (const auto& [series, names] : algorithms) {
    if (names.size() > 1) changing.insert(series[1]);
  }
  if (changing.empty()) return;
  page.conclude(
      fmt::format("Points ran different algorithms for {}. Each has its own line, since "
                  "a step between them is not the network's alone.",
                  join({changing.begin(), changing.end()}, ", ")));
}

Listing sweep_listing(const SweepTable& table) {
  Listing listing{"Every point", {table.keys}};
  listing.rows[0].insert(listing.rows[0].end(), {"series", "size", "median", "interval", "links",
                                                 "algorithm", "basis", "expected error"});
  for (const SweepRow& row : table.rows) {
    Row series{row.kernel, row.variant, row.level, row.ranks, row.metric};
    std::erase(series, "");
    Row links;
    for (const auto& [edit, values] : row.links)
      links.push_back(fmt::format("{} is {}", edit, values));
    Row& cells = listing.rows.emplace_back(row.values);
    cells.insert(cells.end(), {join(series, ", "), row.size, value_text(row.median, row.unit),
                               row.low && row.high ? value_text(*row.low, row.unit) + " to " +
                                                         value_text(*row.high, row.unit)
                                                   : "",
                               join(links, "; "), row.algorithm, row.basis, row.expected_error});
  }
  results::drop_empty_columns(listing.rows);
  return listing;
}

}  // namespace

std::vector<NamedChart> sweep_charts(const std::string& path) {
  std::vector<NamedChart> named_charts;
  std::map<std::string, int> uses;
  for (Chart& chart : charts_of(load_sweep(path))) {
    std::string stem;
    for (const char c : chart.title) {
      const bool is_plain = std::isalnum(static_cast<unsigned char>(c)) != 0;
      if (is_plain || !stem.ends_with('_')) stem += is_plain ? c : '_';
    }
    if (const int use = ++uses[stem]; use > 1) stem += fmt::format("__{}", use);
    named_charts.push_back({stem, std::move(chart)});
  }
  return named_charts;
}

void add_sweep(Page& page, const std::string& path) {
  const SweepTable table = load_sweep(path);
  const std::vector<Chart> charts = charts_of(table);
  page.conclude(strongest_effect(charts));
  if (!table.failed.empty()) {
    page.conclude(fmt::format("Points that failed: {}, the first at {}.", table.failed.size(),
                              join(table.failed.front(), ", ")));
  }
  conclude_algorithms(page, table);
  conclude_doubts(page, table);
  Section section{"Sweep over " + join(table.keys, ", "),
                  {"Points are medians; bands and bars are their intervals over launches."}};
  if (charts.size() > most_sweep_charts_in_a_page) {
    section.paragraphs.push_back(
        fmt::format("{} of {} charts are shown.", most_sweep_charts_in_a_page, charts.size()));
  }
  for (const Chart& chart : spaced_out(charts, most_sweep_charts_in_a_page)) section.add(chart);
  section.listings.push_back(sweep_listing(table));
  page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
