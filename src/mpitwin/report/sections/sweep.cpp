#include "mpitwin/report/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/report/sweep_baselines.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/results/typed_table.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_sweep_charts_in_a_page = 40;

std::string series_name(const SweepRow& row) {
  Row parts{row.kernel, row.variant, row.level, row.ranks, row.metric};
  std::erase(parts, "");
  return join(parts, ", ");
}

struct Change {
  const SweepRow* row = nullptr;
  const SweepRow* baseline = nullptr;

  double factor() const { return row->median / baseline->median; }
  /// Above zero, it is for the worse.
  double harm() const { return (row->unit == "B/s" ? -1 : 1) * std::log(factor()); }
  std::string text() const { return fmt::format("{:.3g} times", factor()); }
};

std::string caveats_of(const Change& change) {
  const SweepRow& row = *change.row;
  std::string text;
  if (row.algorithm != change.baseline->algorithm) {
    text = fmt::format(" The algorithm changed too, from {} to {}.", change.baseline->algorithm,
                       row.algorithm);
  }
  if (row.basis.empty()) return text;
  text += " Basis: " + row.basis;
  if (row.expected_error)
    text += fmt::format(", expected error {:.0f}%", 100 * *row.expected_error);
  return text + '.';
}

/// The series of one point that moves most, and the range of the others.
Page::Case case_of_point(const std::string& point, const std::vector<Change>& changes,
                         const Baselines& baselines) {
  const Change most =
      std::ranges::max(changes, {}, [](const Change& change) { return std::abs(change.harm()); });
  const std::string place = baselines.place_of(*most.baseline, *most.row);
  if (std::abs(most.harm()) < 0.001)
    return {0, fmt::format("{}: every median is as {}.{}", point, place, caveats_of(most))};
  const auto [low, high] = std::ranges::minmax(changes, {}, &Change::factor);
  const std::string range = changes.size() < 2
                                ? ""
                                : fmt::format(" Its {} series range from {:.3g} to {}.",
                                              changes.size(), low.factor(), high.text());
  return {most.harm(),
          fmt::format("{}: {} at {} is {}, {} the {} {}.{}{}", point, series_name(*most.row),
                      most.row->size, value_text(most.row->median, most.row->unit), most.text(),
                      value_text(most.baseline->median, most.row->unit), place, caveats_of(most),
                      range)};
}

void conclude_changes(Page& page, const SweepTable& table, const Baselines& baselines) {
  const auto is_main = [](const SweepRow& row) {
    return !metric::is_among(row.metric, metric::ingredients) && !metric::is_percentile(row.metric);
  };
  const bool has_main = std::ranges::any_of(table.rows, is_main);
  std::map<Row, std::vector<Change>> points;
  for (const SweepRow& row : table.rows) {
    const SweepRow* const baseline = baselines.of(row);
    if (baseline != nullptr && row.median > 0 && is_main(row) == has_main)
      points[row.values].push_back({&row, baseline});
  }
  if (points.empty()) page.conclude("No series of the sweep has a point to be set against.");
  page.conclude_worst_first(transformed(points,
                                        [&](const auto& point) {
                                          return case_of_point(point_name(table.keys, point.first),
                                                               point.second, baselines);
                                        }),
                            "changes");
  if (const Row keys = baselines.keys_never_unedited(); !keys.empty()) {
    page.conclude(fmt::format(
        "No point has the unedited platform: add its own value to {}, which for links is 1x.",
        join(keys, " and ")));
  }
}

void conclude_failures(Page& page, Section& section, const SweepTable& table) {
  if (table.failed.empty()) return;
  std::map<std::string, std::string> reasons;
  if (table.origin) {
    for (const auto& [point, reason] : results::rows_of<SweepFailure>(*table.origin))
      reasons[point] = reason;
  }
  Listing listing{"Points that failed", {{"point", "reason"}}};
  std::vector<Page::Case> cases;
  for (const Row& values : table.failed) {
    const std::string point = point_name(table.keys, values);
    const std::string reason = reasons.emplace(point, "the CSV does not say why").first->second;
    listing.rows.push_back({point, reason});
    cases.push_back({0, fmt::format("{} failed: {}", point, reason)});
  }
  page.conclude_worst_first(cases, "failures");
  section.listings.push_back(std::move(listing));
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

Listing sweep_listing(const SweepTable& table, const Baselines& baselines) {
  Listing listing{"Every point", {table.keys}};
  listing.rows[0].insert(listing.rows[0].end(),
                         {"series", "size", "median", "interval", "change", "against", "links",
                          "algorithm", "basis", "expected error"});
  for (const SweepRow& row : table.rows) {
    Row links;
    for (const auto& [edit, values] : row.links)
      links.push_back(fmt::format("{} is {}", edit, values));
    const SweepRow* const baseline = baselines.of(row);
    Row& cells = listing.rows.emplace_back(row.values);
    cells.insert(cells.end(),
                 {series_name(row), row.size, value_text(row.median, row.unit),
                  row.low && row.high
                      ? value_text(*row.low, row.unit) + " to " + value_text(*row.high, row.unit)
                      : "",
                  baseline == nullptr ? "" : Change{&row, baseline}.text(),
                  baseline == nullptr ? "" : point_name(table.keys, baseline->values),
                  join(links, "; "), row.algorithm, row.basis,
                  row.expected_error ? fmt::format("{:.0f}%", 100 * *row.expected_error) : ""});
  }
  results::drop_empty_columns(listing.rows);
  return listing;
}

}  // namespace

void add_sweep(Page& page, const SweepTable& table) {
  Section section{"Sweep over " + join(table.keys, ", "),
                  {"Points are medians; bands and bars are their intervals over launches."}};
  const Baselines baselines(table);
  conclude_changes(page, table, baselines);
  conclude_failures(page, section, table);
  conclude_algorithms(page, table);
  conclude_doubts(page, table);
  if (!table.origin) page.conclude("The CSV does not say whether the sweep was simulated or real.");

  const std::vector<Chart> charts = charts_of(table);
  if (charts.size() > most_sweep_charts_in_a_page) {
    section.paragraphs.push_back(
        fmt::format("{} of {} charts are shown.", most_sweep_charts_in_a_page, charts.size()));
  }
  for (const Chart& chart : spaced_out(charts, most_sweep_charts_in_a_page)) section.add(chart);
  section.listings.push_back(sweep_listing(table, baselines));
  page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
