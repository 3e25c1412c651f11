#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mpitwin/report/figures/chart.hpp"
#include "mpitwin/report/page.hpp"
#include "mpitwin/results/result.hpp"

/// The charts that any series can be drawn in.
namespace mpitwin::report {

struct NamedSamples {
  std::string name;
  stats::Histogram samples;
};

/// Overlaid on common logarithmic bins. The last half per cent is left to `tail_chart`.
Chart histogram_chart(const std::string& title, const Axis& value,
                      const std::vector<NamedSamples>& distributions);

/// The share of samples at or above each value, on logarithmic axes.
Chart tail_chart(const std::string& title, const Axis& value,
                 const std::vector<NamedSamples>& distributions);

/// Both of those, side by side.
void add_distribution_charts(Section& section, const std::string& title, const Axis& value,
                             const std::vector<NamedSamples>& distributions);

/// The median at `x`, with the band from p10 to p90 unless `series` holds only averages.
Point median_point(double x, const results::Series& series);

/// The median at `x`, with its interval over launches if there are several.
Point launch_point(double x, const results::Series& series);

/// Medians against size. The series are in order of size.
Line size_line(const std::string& name, const std::vector<const results::Series*>& curve);

Axis size_axis();
/// Logarithmic, named after the metric.
Axis value_axis(const results::Series& series);

/// Makes the y axis logarithmic if the points span more than a linear one can show, and else start
/// at zero.
void choose_y_scale(Chart& chart);

/// `value` to three digits, with its unit. A message's size is exact instead: see `format_bytes`.
std::string value_text(double value, const std::string& unit);

/// At most `most` of `items`, evenly spaced, the first and last among them.
template <class Item>
std::vector<Item> spaced_out(const std::vector<Item>& items, std::size_t most) {
  if (items.size() <= most) return items;
  std::vector<Item> chosen;
  chosen.reserve(most);
  for (std::size_t i = 0; i < most; ++i) {
    chosen.push_back(items[most == 1 ? 0 : i * (items.size() - 1) / (most - 1)]);
  }
  return chosen;
}

/// More would not be told apart, and would only add to the file.
inline constexpr std::size_t most_points_on_a_line = 300;

}  // namespace mpitwin::report
