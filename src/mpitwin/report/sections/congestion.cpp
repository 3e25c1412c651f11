#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/conclusions.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::report {
namespace {

const results::Series* with_metric(const results::Result& result, results::Key key,
                                   const std::string& metric) {
  key.metric = metric;
  return result.find(key);
}

/// The level is the label that a scenario gives each of several congestion kernels.
std::string test_name(const results::Key& key) {
  return key.level.empty() ? key.variant : fmt::format("{} ({})", key.variant, key.level);
}

Page::Case impact_case(const std::string& title, const results::Series& impact,
                       const results::Series* tail) {
  const stats::Histogram all = impact.merged();
  const std::string launches =
      impact.launches.size() < 2
          ? "one launch"
          : fmt::format("{:.2f} to {:.2f} over {} launches, whose mean is {:.2f}", all.min(),
                        all.max(), impact.launches.size(), all.mean());
  return {all.median(), fmt::format("{}: {} takes {:.2f} times as long under load ({}){}.{}", title,
                                    test_name(impact.key), all.median(), launches,
                                    tail == nullptr ? ""
                                                    : fmt::format(", and its p99 {:.2f} times",
                                                                  tail->merged().median()),
                                    caveat_on({&impact}))};
}

void add_impacts(Page& page, Section& section, const results::Result& result) {
  const auto dots_of = [](const char* metric) {
    return Line{fmt::format("{}, median over launches", metric), {}, Line::Style::dots};
  };
  Chart chart{"Congestion impact",
              {.label = "victim"},
              {.label = "loaded over isolated", .include = 0},
              {dots_of(metric::impact), dots_of(metric::impact_p99)},
              {{1, "no impact"}}};
  std::vector<Page::Case> cases;
  for (const results::Series& series : result.series) {
    if (series.key.kernel != kernel_name::congestion || series.key.metric != metric::impact)
      continue;
    const auto position = static_cast<double>(chart.x.categories.size());
    chart.x.categories.push_back(test_name(series.key));
    chart.lines[0].points.push_back(launch_point(position, series));
    const results::Series* const tail = with_metric(result, series.key, metric::impact_p99);
    if (tail != nullptr) chart.lines[1].points.push_back(launch_point(position, *tail));
    cases.push_back(impact_case(section.title, series, tail));
  }
  if (cases.empty()) return;
  section.paragraphs.emplace_back(
      "In each launch, an impact is the loaded time over the isolated one: of their means, or of "
      "their p99. Bars are intervals over launches; one launch has none.");
  section.add(chart);
  page.conclude_worst_first(cases, "victims");
}

void add_loaded_distributions(Section& section, const results::Result& result) {
  for (const results::Series& loaded : result.series) {
    const results::Key& key = loaded.key;
    if (key.kernel != kernel_name::congestion || key.metric != metric::loaded) continue;
    const results::Series* const isolated = with_metric(result, key, metric::isolated);
    if (isolated == nullptr) continue;
    const std::vector<NamedSamples> both{{metric::isolated, isolated->merged()},
                                         {metric::loaded, loaded.merged()}};
    const std::string what = fmt::format("{}, {}", test_name(key), format_bytes(key.bytes));
    add_distribution_charts(section, what, {"time", "s", true}, both);
  }
}

Listing congestion_listing(const results::Result& result) {
  Listing listing{"All tests", {{"test", "size", "metric", "mean", "p50", "p99"}}};
  for (const results::Series& series : result.series) {
    if (series.key.kernel != kernel_name::congestion) continue;
    const stats::Histogram all = series.merged();
    listing.rows.push_back({test_name(series.key), format_bytes(series.key.bytes),
                            series.key.metric, value_text(all.mean(), series.unit),
                            value_text(all.median(), series.unit),
                            value_text(all.quantile(0.99), series.unit)});
  }
  return listing;
}

Listing roles_listing(const results::Table& roles) {
  std::map<std::string, std::vector<std::string>> hosts;
  for (const auto& [host, role] : results::rows_of<results::RoleRow>(roles))
    hosts[role].push_back(host);
  Listing listing{"The first launch's " + roles.name, {{"part", "hosts"}}};
  for (const auto& [role, names] : hosts) listing.rows.push_back({role, join(names, " ")});
  return listing;
}

}  // namespace

void add_congestion(Page& page, const results::Result& result, const std::string& suffix) {
  Section section{.title = "Congestion" + suffix, .listings = {congestion_listing(result)}};
  if (section.listings.front().rows.size() < 2) return;

  add_impacts(page, section, result);
  conclude_notes(page, result, kernel_name::congestion, true);
  add_loaded_distributions(section, result);
  for (const results::Table& table : result.tables) {
    if (table.kernel == results::RoleRow::kernel &&
        table.name.starts_with(results::RoleRow::name) && table.launch == 0) {
      section.listings.push_back(roles_listing(table));
    }
  }
  page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
