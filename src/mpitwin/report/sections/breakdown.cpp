#include "mpitwin/results/breakdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/report/figures/heat_map.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/conclusions.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::report {
namespace {

using results::TimeParts;

constexpr std::array<std::pair<const char*, double TimeParts::*>, 3> named_parts{
    {{"computing", &TimeParts::computing},
     {"transfer", &TimeParts::transfer},
     {"waiting for a late partner", &TimeParts::waiting}}};

Chart activity_chart(const std::vector<results::TimelineRow>& timeline) {
  Chart chart{
      "Timeline", {.label = "time", .unit = "s"}, {.label = "ranks", .unit = "%", .include = 0}};
  chart.width = 1140;
  for (const auto& [name, part] : named_parts) {
    Line& line = chart.lines.emplace_back(Line{.name = name, .has_markers = false});
    for (const results::TimelineRow& row : timeline) {
      const double all = row.computing + row.in_mpi();
      if (all > 0) line.points.push_back({row.start, row.*part / all});
    }
  }
  return chart;
}

Chart time_by_rank_chart(const std::vector<results::RankTimeRow>& ranks) {
  Chart chart{"Time by rank", {.label = "rank"}, {.label = "time", .unit = "s", .include = 0}};
  const std::vector<results::RankTimeRow> shown = spaced_out(ranks, most_points_on_a_line);
  for (const results::RankTimeRow& row : shown) chart.x.ticks.push_back(row.rank);
  for (const auto& [name, part] : named_parts) {
    Line& line = chart.lines.emplace_back(Line{name});
    for (const results::RankTimeRow& row : shown)
      line.points.push_back({.x = static_cast<double>(row.rank), .y = row.*part, .note = row.host});
  }
  return chart;
}

Figure traffic_figure(const std::vector<results::TrafficRow>& traffic, int ranks) {
  const int block = std::max(traffic.front().ranks, 1);
  std::vector<std::string> names;
  for (int first = 0; first < ranks; first += std::min(block, ranks)) {
    names.push_back(block == 1
                        ? fmt::format("rank {}", first)
                        : fmt::format("{}-{}", first, std::min(block, ranks - first) + first - 1));
  }
  HeatMap map(names);
  for (const results::TrafficRow& row : traffic) {
    if (row.from < ranks && row.to < ranks)
      map.add_bytes(at(row.from / block), at(row.to / block), static_cast<double>(row.bytes));
  }
  const std::string title = "Traffic between ranks";
  return {title, map.to_svg(title)};
}

void conclude_run(Page& page, const results::Result& result, const std::string& suffix) {
  const results::Series& run = result.series.front();
  page.conclude(fmt::format("The program takes {} on {} ranks{}.{}",
                            value_text(stats::median(run.launch_medians()), "s"), run.key.ranks,
                            suffix, caveat_on({&run})));
  const auto neighbour = result.provenance.settings.find("neighbour");
  for (const results::Series& series : result.series) {
    if (series.key.metric != metric::impact || neighbour == result.provenance.settings.end())
      continue;
    page.conclude(fmt::format("That is beside {}, and {:.3g} times its time alone.",
                              neighbour->second, stats::median(series.launch_medians())));
  }
  for (const std::string& finding : results::breakdown_findings(result)) page.conclude(finding);
}

}  // namespace

void add_breakdown(Page& page, const results::Result& result, const std::string& suffix) {
  constexpr std::size_t most_rows = 64;
  const auto ranks = results::rows_of<results::RankTimeRow>(result);
  if (ranks.empty() || result.series.empty()) return;
  conclude_run(page, result, suffix);

  Section section{"Where the time goes" + suffix,
                  {"From the launch nearest to the median. A rank in MPI waits for a late partner "
                   "until its message sets out, and is in transfer from then on."}};
  if (const auto timeline = results::rows_of<results::TimelineRow>(result); !timeline.empty())
    section.add(activity_chart(timeline));
  section.add(time_by_rank_chart(ranks));
  if (const auto traffic = results::rows_of<results::TrafficRow>(result); !traffic.empty())
    section.figures.push_back(traffic_figure(traffic, count_of(ranks)));
  for (results::CaptionedRows& table : results::breakdown_tables(result, most_rows))
    section.listings.push_back({std::move(table.caption), std::move(table.rows)});
  page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
