#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_schedules_drawn = 6;
constexpr std::size_t most_resizes_concluded = 4;

std::vector<const results::Table*> of_first_launch(std::vector<const results::Table*> tables) {
  std::erase_if(tables, [](const results::Table* table) { return table->launch > 0; });
  return spaced_out(tables, most_schedules_drawn);
}

/// Each phase is a block: as long as it took, and as high as the job was large.
Chart timeline_chart(const std::vector<results::PhaseRow>& timeline) {
  Chart chart{"Resize timeline", {.label = "time", .unit = "s"}, {.label = "ranks", .include = 0}};
  chart.width = 1140;
  for (const auto& [phase, label] : {std::pair{"iterate", "computing"},
                                     {"scale_out", "growing"},
                                     {"redistribute", "moving data"},
                                     {"scale_in", "shrinking"}}) {
    Line line{label, {}, Line::Style::blocks};
    for (const results::PhaseRow& row : timeline) {
      if (row.phase != phase) continue;
      const double ranks = row.ranks;
      const std::string note =
          fmt::format("lasts {}, on {} hosts", value_text(row.duration, "s"), row.hosts);
      line.points.push_back({.x = row.start, .y = ranks, .note = note});
      line.points.push_back({row.start + row.duration, ranks});
      chart.y.ticks.push_back(ranks);
    }
    chart.lines.push_back(std::move(line));
  }
  return chart;
}

void add_resizes(Page& page, Section& section, const std::vector<results::ResizeRow>& resizes) {
  Listing listing{"Resizes",
                  {{"ranks", "source", "resize", "moving data", "moved", "iteration before",
                    "iteration after", "break-even", "new hosts", "freed hosts"}}};
  const auto time = [](double seconds) { return value_text(seconds, "s"); };
  for (const results::ResizeRow& row : resizes) {
    const std::string step = fmt::format("{} to {}", row.from, row.to);
    const std::string pays = row.break_even < 0
                                 ? "never pays off in " + row.saves
                                 : fmt::format("pays off in {} after {:.0f} iterations", row.saves,
                                               std::ceil(row.break_even));
    listing.rows.push_back({step, row.source, time(row.resize_time), time(row.redistribution_time),
                            value_text(row.moved_bytes, "B"), time(row.iteration_before),
                            time(row.iteration_after), pays, row.new_hosts, row.freed_hosts});
    if (listing.rows.size() - 1 > most_resizes_concluded) continue;
    page.conclude(fmt::format("Resizing from {} ranks with {} takes {} and {}.", step,
                              value_text(static_cast<double>(row.bytes), "B"),
                              time(row.resize_time + row.redistribution_time), pays));
  }
  section.listings.push_back(std::move(listing));
}

}  // namespace

void add_elastic(Page& page, const results::Result& result, const std::string& suffix) {
  Section section{"Elastic scaling" + suffix,
                  {"From the first launch's repetition with the median total time."}};
  for (const results::Table* timeline :
       of_first_launch(results::tables_of<results::PhaseRow>(result))) {
    section.add(timeline_chart(results::rows_of<results::PhaseRow>(*timeline)));
  }
  for (const results::Table* resizes :
       of_first_launch(results::tables_of<results::ResizeRow>(result))) {
    add_resizes(page, section, results::rows_of<results::ResizeRow>(*resizes));
  }
  if (!section.figures.empty()) page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
