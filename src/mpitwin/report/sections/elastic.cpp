#include <fmt/core.h>

#include <cmath>
#include <map>

#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_schedules_drawn = 6;
constexpr std::size_t most_resizes_concluded = 4;

std::vector<const results::Table*> of_first_launch(const results::Result& result,
                                                   const std::string& name) {
  auto tables = result.tables_named(kernel_name::elastic, name);
  std::erase_if(tables, [](const results::Table* table) { return table->launch > 0; });
  return spaced_out(tables, most_schedules_drawn);
}

/// Each phase is a block: as long as it took, and as high as the job was large.
Chart timeline_chart(const results::Table& timeline) {
  Chart chart{"Resize timeline", {.label = "time", .unit = "s"}, {.label = "ranks", .include = 0}};
  chart.width = 1140;
  const std::map<std::string, std::string> names{{"iterate", "computing"},
                                                 {"scale_out", "growing"},
                                                 {"scale_in", "shrinking"},
                                                 {"redistribute", "moving data"}};
  for (const std::string phase : {"iterate", "scale_out", "redistribute", "scale_in"}) {
    Line line{names.at(phase), {}, Line::Style::blocks};
    for (std::size_t row = 0; row < timeline.rows(); ++row) {
      if (timeline.text_column("phase")[row] != phase) continue;
      const double start = timeline.number_column("start")[row];
      const double duration = timeline.number_column("duration")[row];
      const double ranks = timeline.number_column("ranks")[row];
      const std::string note = fmt::format("lasts {}, on {} hosts", value_text(duration, "s"),
                                           timeline.number_column("hosts")[row]);
      line.points.push_back({.x = start, .y = ranks, .note = note});
      line.points.push_back({start + duration, ranks});
      chart.y.ticks.push_back(ranks);
    }
    chart.lines.push_back(std::move(line));
  }
  return chart;
}

void add_resizes(Page& page, Section& section, const results::Table& resizes) {
  Listing listing{"Resizes",
                  {{"ranks", "source", "resize", "moving data", "moved", "iteration before",
                    "iteration after", "break-even", "new hosts", "freed hosts"}}};
  for (std::size_t row = 0; row < resizes.rows(); ++row) {
    const auto number = [&](const std::string& name) { return resizes.number_column(name)[row]; };
    const auto text = [&](const std::string& name) { return resizes.text_column(name)[row]; };
    const auto time = [&](const std::string& name) { return value_text(number(name), "s"); };
    const std::string step = fmt::format("{} to {}", number("from"), number("to"));
    const std::string pays =
        number(metric::break_even) < 0
            ? "never pays off in " + text("saves")
            : fmt::format("pays off in {} after {:.0f} iterations", text("saves"),
                          std::ceil(number(metric::break_even)));
    listing.rows.push_back({step, text("source"), time("resize_time"),
                            time(metric::redistribution_time),
                            value_text(number("moved_bytes"), "B"), time("iteration_before"),
                            time("iteration_after"), pays, text("new_hosts"), text("freed_hosts")});
    if (row >= most_resizes_concluded) continue;
    page.conclude(fmt::format(
        "Resizing from {} ranks with {} takes {} and {}.", step, value_text(number("bytes"), "B"),
        value_text(number("resize_time") + number(metric::redistribution_time), "s"), pays));
  }
  section.listings.push_back(std::move(listing));
}

}  // namespace

void add_elastic(Page& page, const results::Result& result, const std::string& suffix) {
  Section section{"Elastic scaling" + suffix,
                  {"From the first launch's repetition with the median total time."}};
  for (const results::Table* timeline : of_first_launch(result, "timeline")) {
    section.add(timeline_chart(*timeline));
  }
  for (const results::Table* resizes : of_first_launch(result, "resizes")) {
    add_resizes(page, section, *resizes);
  }
  if (!section.figures.empty()) page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
