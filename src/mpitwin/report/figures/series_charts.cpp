#include "mpitwin/report/figures/series_charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/scale.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::report {
namespace {

using stats::Histogram;

constexpr int most_bars = 50;
constexpr int fewest_bars = 9;
constexpr int widest_gap_joined = 10;

double share_of(std::uint64_t count, const Histogram& samples) {
  return static_cast<double>(count) / static_cast<double>(samples.count());
}

/// Ringed if the twin had to extrapolate or assume.
Point with_basis(Point point, const results::Series& series) {
  std::vector<std::string> notes{point.note};
  if (!series.algorithm.empty()) notes.push_back("algorithm " + series.algorithm);
  if (series.grounds) {
    notes.push_back(results::basis_text(*series.grounds));
    if (const std::optional<double> error = series.grounds->expected_error) {
      point.low = std::min(point.low.value_or(point.y), point.y / (1 + *error));
      point.high = std::max(point.high.value_or(point.y), point.y * (1 + *error));
    }
    point.marked = series.grounds->basis >= results::Basis::extrapolated;
  }
  std::erase(notes, "");
  point.note = join(notes, "; ");
  return point;
}

}  // namespace

Chart histogram_chart(const std::string& title, const Axis& value,
                      const std::vector<NamedSamples>& distributions) {
  int first = std::numeric_limits<int>::max();
  int last = 0;
  for (const auto& [name, samples] : distributions) {
    first = std::min(first, Histogram::bin_of(samples.quantile(0.001)));
    last = std::max(last, Histogram::bin_of(samples.quantile(0.995)));
  }
  const int padding = std::max(0, fewest_bars - (last - first + 1)) / 2;
  first -= padding;
  last += padding;
  const int merged = (last - first) / most_bars + 1;
  const int bars = (last - first) / merged + 1;

  Chart chart{title, value, {.label = "share of samples", .unit = "%", .include = 0}};
  for (const auto& [name, samples] : distributions) {
    Line line{fmt::format("{} (n = {})", name, samples.count()), {}, Line::Style::steps};
    for (int bar = 0; bar <= bars; ++bar) {
      line.points.push_back({Histogram::lower_edge(first + bar * merged)});
    }
    for (const Histogram::Bin& bin : samples.bins()) {
      if (bin.index < first || bin.index >= first + bars * merged) continue;
      line.points[static_cast<std::size_t>((bin.index - first) / merged)].y +=
          share_of(bin.count, samples);
    }
    chart.lines.push_back(std::move(line));
  }
  chart.height = 180;
  return chart;
}

Chart tail_chart(const std::string& title, const Axis& value,
                 const std::vector<NamedSamples>& distributions) {
  Chart chart{title, value, {.label = "share at or above", .unit = "%", .logarithmic = true}};
  for (const auto& [name, samples] : distributions) {
    Line line{.name = name,
              .style = chart.lines.size() % 2 == 0 ? Line::Style::solid : Line::Style::dashed,
              .has_markers = false};
    std::uint64_t left = samples.count();
    const Histogram::Bin* previous = nullptr;
    for (const Histogram::Bin& bin : samples.bins()) {
      // Across a gap between two modes the share is level.
      if (previous != nullptr && bin.index - previous->index > widest_gap_joined) {
        line.points.push_back({previous->mean(), share_of(left, samples)});
      }
      line.points.push_back({bin.mean(), share_of(left, samples)});
      left -= bin.count;
      previous = &bin;
    }
    line.points.push_back({samples.max(), share_of(1, samples), {}, {}, false, "the maximum"});
    line.points = spaced_out(line.points, 80);
    chart.lines.push_back(std::move(line));
  }
  chart.height = 180;
  return chart;
}

void add_distribution_charts(Section& section, const std::string& title, const Axis& value,
                             const std::vector<NamedSamples>& distributions) {
  section.add_side_by_side(histogram_chart(title, value, distributions),
                           tail_chart("Tail: " + title, value, distributions));
}

Point median_point(double x, const results::Series& series) {
  const Histogram all = series.merged();
  if (series.averages_only)
    return with_basis({.x = x, .y = all.median(), .note = "an average"}, series);
  return with_basis({x, all.median(), all.quantile(0.1), all.quantile(0.9)}, series);
}

Point launch_point(double x, const results::Series& series) {
  const double median = series.merged().median();
  const std::vector<double> medians = series.launch_medians();
  if (medians.size() < 2) return with_basis({.x = x, .y = median, .note = "one launch"}, series);
  const stats::Interval interval = stats::median_interval(medians);
  const std::string note =
      fmt::format("{:.0f}% interval over {} launches", 100 * interval.confidence, medians.size());
  return with_basis({x, median, interval.low, interval.high, false, note}, series);
}

Line size_line(const std::string& name, const std::vector<const results::Series*>& curve) {
  Line line{name};
  for (const results::Series* series : spaced_out(curve, most_points_on_a_line)) {
    line.points.push_back(median_point(static_cast<double>(series->key.bytes), *series));
  }
  return line;
}

Axis size_axis() { return {.label = "message size", .unit = "B", .logarithmic = true}; }

Axis value_axis(const results::Series& series) {
  std::string label = series.key.metric;
  std::ranges::replace(label, '_', ' ');
  if (series.key.metric == metric::break_even) label += " (iterations)";
  return {.label = label, .unit = series.unit, .logarithmic = true};
}

void choose_y_scale(Chart& chart) {
  double least = std::numeric_limits<double>::max();
  double most = 0;
  for (const Line& line : chart.lines) {
    for (const Point& point : line.points) {
      least = std::min(least, point.y);
      most = std::max(most, point.y);
    }
  }
  chart.y.logarithmic = least > 0 && most / 20 > least;
  if (!chart.y.logarithmic) chart.y.include = 0;
}

std::string value_text(double value, const std::string& unit) {
  if (unit == "B" && value >= KiB && value < 64 * MiB) {
    return value < 999.5 * KiB ? fmt::format("{:.3g} KiB", value / KiB)
                               : fmt::format("{:.3g} MiB", value / MiB);
  }
  return label_on({.unit = unit}, value);
}

}  // namespace mpitwin::report
