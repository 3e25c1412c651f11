#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "mpitwin/analysis/compare/summary.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/conclusions.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::report {
namespace {

using results::Series;

constexpr std::size_t lines_in_a_chart = 6;
constexpr std::size_t most_curves_of_a_metric = 24;
constexpr std::size_t most_overlaid = 4;

/// Series that differ in size alone, in order of size.
struct SizeCurve {
  std::string name;
  std::vector<const Series*> series;
};

/// By metric and unit.
using CurvesOfKernel = std::map<std::pair<std::string, std::string>, std::vector<SizeCurve>>;

/// These have figures of their own.
bool is_drawn_elsewhere(const results::Key& key) {
  return key.kernel == kernel_name::multicast || key.kernel == kernel_name::congestion;
}

std::string curve_name(const std::string& result, const results::Key& key) {
  std::vector<std::string> parts{result, key.level, key.variant, compare::ranks_text(key)};
  std::erase(parts, "");
  return parts.empty() ? key.kernel : join(parts, ", ");
}

std::map<std::string, CurvesOfKernel> curves_by_kernel(const std::vector<NamedResult>& results,
                                                       const std::set<results::Key>& shown) {
  std::map<std::string, CurvesOfKernel> kernels;
  for (const auto& [name, result] : results) {
    std::map<results::Key, std::vector<const Series*>> curves;
    for (const Series& series : result.series) {
      if (shown.contains(series.key) || is_drawn_elsewhere(series.key)) continue;
      results::Key any_size = series.key;
      any_size.bytes = 0;
      curves[any_size].push_back(&series);
    }
    for (auto& [key, series] : curves) {
      std::ranges::sort(series, {}, [](const Series* one) { return one->key.bytes; });
      kernels[key.kernel][{key.metric, series.front()->unit}].push_back(
          {curve_name(results.size() > 1 ? name : "", key), series});
    }
  }
  return kernels;
}

void add_size_curves(Section& section, const std::string& title, std::vector<SizeCurve> curves) {
  std::erase_if(curves, [](const SizeCurve& curve) { return curve.series.size() < 2; });
  const std::size_t parts = (curves.size() + lines_in_a_chart - 1) / lines_in_a_chart;
  for (std::size_t part = 0; part < parts; ++part) {
    Chart chart{parts == 1 ? title : fmt::format("{} ({} of {})", title, part + 1, parts),
                size_axis(), value_axis(*curves.front().series.front())};
    for (std::size_t i = part * curves.size() / parts; i < (part + 1) * curves.size() / parts;
         ++i) {
      chart.lines.push_back(size_line(curves[i].name, curves[i].series));
    }
    section.add(chart);
  }
}

void add_single_sizes(Section& section, const std::string& title,
                      const std::vector<SizeCurve>& curves) {
  Chart chart{
      title, {}, value_axis(*curves.front().series.front()), {{.style = Line::Style::dots}}};
  for (const auto& [name, series] : curves) {
    if (series.size() > 1) continue;
    chart.lines[0].points.push_back(
        median_point(static_cast<double>(chart.x.categories.size()), *series.front()));
    std::string& note = chart.lines[0].points.back().note;
    note.insert(0, format_bytes(series.front()->key.bytes) + (note.empty() ? "" : "; "));
    chart.x.categories.push_back(name);
  }
  choose_y_scale(chart);
  // A lone dot says less than its row of the table, so it is drawn only where nothing else is.
  const std::size_t dots = chart.x.categories.size();
  if (dots > 1 || (dots == 1 && section.figures.empty())) section.add(chart);
}

void add_distributions(Section& section, const std::string& title,
                       const std::vector<SizeCurve>& curves, std::size_t most_sizes) {
  std::map<Bytes, std::vector<NamedSamples>> by_size;
  for (const SizeCurve& curve : curves) {
    for (const Series* series : curve.series) {
      stats::Histogram samples = series->merged();
      if (series->averages_only || samples.count() < 10 || samples.bins().size() < 2) continue;
      by_size[series->key.bytes].push_back({curve.name, std::move(samples)});
    }
  }
  const Axis axis = value_axis(*curves.front().series.front());
  using Size = std::pair<Bytes, std::vector<NamedSamples>>;
  for (const Size& size :
       spaced_out(std::vector<Size>(by_size.begin(), by_size.end()), most_sizes)) {
    const std::string what = fmt::format("{}, {}", format_bytes(size.first), title);
    add_distribution_charts(section, what, axis, spaced_out(size.second, most_overlaid));
  }
}

Listing values_listing(const std::string& title, const std::vector<SizeCurve>& curves) {
  Listing listing{"Table of " + title,
                  {{"series", "size", "samples", "min", "p50", "p90", "p99", "max", "mean",
                    "algorithm", "basis"}}};
  for (const SizeCurve& curve : curves) {
    for (const Series* series : curve.series) {
      const stats::Histogram all = series->merged();
      Row row{curve.name, format_bytes(series->key.bytes), std::to_string(all.count())};
      for (const double probability : {0.0, 0.5, 0.9, 0.99, 1.0}) {
        row.push_back(series->averages_only ? ""
                                            : value_text(all.quantile(probability), series->unit));
      }
      row.push_back(value_text(all.mean(), series->unit));
      row.push_back(series->algorithm);
      row.push_back(series->grounds ? results::basis_text(*series->grounds) : "");
      listing.rows.push_back(std::move(row));
    }
  }
  results::drop_empty_columns(listing.rows);
  return listing;
}

void add_metric(Page& page, Section& section, std::vector<SizeCurve> curves, bool is_main) {
  const Series& first = *curves.front().series.front();
  const std::string title = fmt::format("{}: {}", first.key.kernel, value_axis(first).label);
  section.listings.push_back(values_listing(title, curves));
  if (is_main && first.key.kernel != kernel_name::pair_latency) {  // whose pairs may be faulty
    page.conclude_worst_first(
        transformed(curves,
                    [](const SizeCurve& curve) { return case_of_curve(curve.name, curve.series); }),
        "curves of " + title);
  }
  if (curves.size() > most_curves_of_a_metric) {
    section.paragraphs.push_back(
        fmt::format("{} has {} curves; {} are drawn, from the lowest to the highest.", title,
                    curves.size(), most_curves_of_a_metric));
    std::ranges::stable_sort(
        curves, {}, [](const SizeCurve& curve) { return curve.series.back()->merged().median(); });
    curves = spaced_out(curves, most_curves_of_a_metric);
  }
  add_size_curves(section, title, curves);
  add_single_sizes(section, title, curves);
  if (is_main) add_distributions(section, title, curves, 3);
}

}  // namespace

void add_measurements(Page& page, const std::vector<NamedResult>& results,
                      const compare::Comparison* comparison) {
  std::set<results::Key> shown;
  if (comparison != nullptr) {
    for (const compare::Pair& pair : comparison->pairs) {
      shown.insert({pair.measured.key, pair.simulated.key});
    }
  }
  for (const auto& [kernel, metrics] : curves_by_kernel(results, shown)) {
    Section section{
        kernel + ": measurements",
        {"Points are medians, with the range from p10 to p90, or another tool's averages."}};
    for (const bool main_turn : {true, false}) {
      for (const auto& [metric, curves] : metrics) {
        const bool is_main =
            metric::is_among(metric.first, metric::headlines) || metrics.size() == 1;
        if (is_main == main_turn) add_metric(page, section, curves, is_main);
      }
    }
    for (const NamedResult& named : results) conclude_notes(page, named.result, kernel);
    page.sections.push_back(std::move(section));
  }
}

}  // namespace mpitwin::report
