#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/conclusions.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_schedules_drawn = 6;

std::vector<const results::Table*> of_first_launch(std::vector<const results::Table*> tables) {
  std::erase_if(tables, [](const results::Table* table) { return table->launch > 0; });
  return tables;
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

std::string step_of(const results::ResizeRow& row) {
  return fmt::format("{} to {}", row.from, row.to);
}

std::string payoff_text(double break_even, const std::string& saves) {
  return break_even < 0
             ? "never pays off in " + saves
             : fmt::format("pays off in {} after {:.0f} iterations", saves, std::ceil(break_even));
}

/// From the medians of all repetitions and launches, of which `row` is one.
Page::Case resize_case(const results::Result& result, const results::ResizeRow& row,
                       const std::string& suffix) {
  const auto series = [&](const char* metric) {
    return result.find({kernel_name::elastic, row.source, step_of(row), row.to, row.bytes, metric});
  };
  const results::Series* const resize =
      series(row.to > row.from ? metric::scale_out_time : "scale_in_time");
  const results::Series* const moving = series(metric::redistribution_time);
  const results::Series* const paid = series(metric::break_even);
  const auto median = [](const results::Series* all, double otherwise) {
    return all == nullptr ? otherwise : all->merged().median();
  };
  const double resize_time = median(resize, row.resize_time);
  const double moving_time = median(moving, row.redistribution_time);
  std::string pays = payoff_text(median(paid, row.break_even), row.saves);
  if (paid != nullptr && resize != nullptr && paid->launches.size() < resize->launches.size())
    pays += fmt::format(", but only in {} of {} launches", paid->launches.size(),
                        resize->launches.size());
  return {
      resize_time + moving_time,
      fmt::format("Resizing from {} ranks by {}{} takes {}, and redistributing its {} takes {}; "
                  "it {}.{}",
                  step_of(row), row.source, suffix, value_text(resize_time, "s"),
                  format_bytes(row.bytes), value_text(moving_time, "s"), pays,
                  caveat_on({resize, moving}))};
}

Listing resizes_listing(const std::vector<results::ResizeRow>& resizes) {
  Listing listing{"Resizes",
                  {{"ranks", "source", "resize", "moving data", "moved", "iteration before",
                    "iteration after", "break-even", "new hosts", "freed hosts"}}};
  const auto time = [](double seconds) { return value_text(seconds, "s"); };
  for (const results::ResizeRow& row : resizes) {
    listing.rows.push_back(
        {step_of(row), row.source, time(row.resize_time), time(row.redistribution_time),
         value_text(row.moved_bytes, "B"), time(row.iteration_before), time(row.iteration_after),
         payoff_text(row.break_even, row.saves), row.new_hosts, row.freed_hosts});
  }
  return listing;
}

}  // namespace

void add_elastic(Page& page, const results::Result& result, const std::string& suffix) {
  Section section{"Elastic scaling" + suffix,
                  {"From the first launch's repetition with the median total time."}};
  const auto timelines = of_first_launch(results::tables_of<results::PhaseRow>(result));
  if (timelines.size() > most_schedules_drawn) {
    section.paragraphs.push_back(
        fmt::format("{} of {} schedules are drawn.", most_schedules_drawn, timelines.size()));
  }
  for (const results::Table* timeline : spaced_out(timelines, most_schedules_drawn)) {
    Chart chart = timeline_chart(results::rows_of<results::PhaseRow>(*timeline));
    if (timelines.size() > 1) {
      chart.title += fmt::format(" of schedule {}",
                                 std::ranges::find(timelines, timeline) - timelines.begin() + 1);
    }
    section.add(chart);
  }
  std::vector<Page::Case> cases;
  for (const results::Table* table :
       of_first_launch(results::tables_of<results::ResizeRow>(result))) {
    const auto resizes = results::rows_of<results::ResizeRow>(*table);
    section.listings.push_back(resizes_listing(resizes));
    for (const results::ResizeRow& row : resizes) cases.push_back(resize_case(result, row, suffix));
  }
  page.conclude_worst_first(cases, "resizes");
  conclude_notes(page, result, kernel_name::elastic);
  if (!section.figures.empty()) page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
