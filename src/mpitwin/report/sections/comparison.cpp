#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpitwin/analysis/compare/summary.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"

namespace mpitwin::report {
namespace {

using compare::Comparison;
using compare::Pair;
using compare::Verdict;
using PairCurve = std::vector<const Pair*>;

constexpr std::size_t most_curves_compared = 24;
constexpr std::size_t most_distributions_compared = 36;

bool is_off(const Pair* pair) { return pair->judged && pair->verdict == Verdict::differs; }

Point error_point(double x, const Pair& pair) {
  const auto& grounds = pair.simulated.grounds;
  return {x,
          pair.error(),
          pair.median_ratio / (1 + pair.spread) - 1,
          pair.median_ratio * (1 + pair.spread) - 1,
          is_off(&pair),
          standing_of(pair) + (grounds ? ", " + name_of(grounds->basis) : "")};
}

Chart error_chart(const Comparison& comparison, const std::string& title, Axis x) {
  return {.title = title,
          .x = std::move(x),
          .y = {.label = "error of the median, with its spread", .unit = "%"},
          .rules = {{comparison.tolerance, "tolerance"}, {0}, {-comparison.tolerance}},
          .marked_means = "differs"};
}

/// Every judged curve's errors at a glance.
Chart overview_chart(const Comparison& comparison, const std::vector<PairCurve>& curves) {
  Chart chart = error_chart(comparison, "Each series' error", {});
  chart.y.label = "error of the median";
  chart.width = 1140;
  Line line{.style = Line::Style::dots};
  for (const PairCurve& curve : curves) {
    if (std::ranges::none_of(curve, &Pair::judged)) continue;
    for (const Pair* pair : spaced_out(curve, 30)) {
      if (!pair->judged) continue;
      line.points.push_back({static_cast<double>(chart.x.categories.size()),
                             pair->error(),
                             {},
                             {},
                             is_off(pair),
                             format_bytes(pair->key().bytes)});
    }
    chart.x.categories.push_back(compare::describe_curve(curve.front()->key()));
  }
  chart.lines = {line};
  return chart;
}

void add_size_charts(Section& section, const Comparison& comparison, const PairCurve& curve) {
  const compare::SideNames sides = compare::side_names(comparison);
  std::vector<const results::Series*> measured;
  std::vector<const results::Series*> simulated;
  Line seen{curve.front()->fitted().has_value() ? "fitted" : "", {}, Line::Style::dots, 2};
  Line unseen{"never seen", {}, Line::Style::dots, 3};
  for (const Pair* pair : spaced_out(curve, most_points_on_a_line)) {
    measured.push_back(&pair->measured);
    simulated.push_back(&pair->simulated);
    (pair->fitted() == false ? unseen : seen)
        .points.push_back(error_point(static_cast<double>(pair->key().bytes), *pair));
  }
  Chart times{section.title,
              size_axis(),
              value_axis(*measured.front()),
              {size_line(sides.measured, measured), size_line(sides.simulated, simulated)}};
  times.lines.back().style = Line::Style::dashed;
  section.add(times);

  Chart errors = error_chart(comparison, "Error: " + section.title, size_axis());
  for (const Line& line : {seen, unseen}) {
    if (!line.points.empty()) errors.lines.push_back(line);
  }
  section.add(errors);
}

/// The worst size, and others from the smallest to the largest.
PairCurve sizes_to_overlay(PairCurve curve, std::size_t most) {
  std::erase_if(curve, [](const Pair* pair) { return !pair->distance; });
  if (curve.size() <= most) return curve;
  const Pair* const worst = std::ranges::max(curve, {}, [](const Pair* pair) {
    return std::pair(is_off(pair), compare::factor_of(pair->median_ratio));
  });
  PairCurve chosen = spaced_out(curve, most - 1);
  if (std::ranges::count(chosen, worst) == 0) chosen.push_back(worst);
  std::ranges::sort(chosen);
  return chosen;
}

Section curve_section(const Comparison& comparison, const PairCurve& curve, std::size_t overlays) {
  Section section{compare::describe_curve(curve.front()->key())};
  const bool is_judged = std::ranges::any_of(curve, &Pair::judged);
  if (!is_judged)
    section.paragraphs.emplace_back("Shown for information; not part of the verdict.");
  if (curve.size() > 1) add_size_charts(section, comparison, curve);

  const compare::SideNames sides = compare::side_names(comparison);
  for (const Pair* pair : sizes_to_overlay(curve, is_judged ? overlays : 1)) {
    const std::vector<NamedSamples> both{{sides.measured, pair->measured.merged()},
                                         {sides.simulated, pair->simulated.merged()}};
    const std::string what = fmt::format("{}, {}", format_bytes(pair->key().bytes), section.title);
    add_distribution_charts(section, what, value_axis(pair->measured), both);
  }
  section.listings.push_back({"Every size", compare::curve_rows(comparison, curve)});
  return section;
}

}  // namespace

void add_comparison(Page& page, const Comparison& comparison) {
  page.conclude(compare::headline(comparison),
                comparison.verdict == Verdict::holds     ? Page::Tone::good
                : comparison.verdict == Verdict::differs ? Page::Tone::bad
                                                         : Page::Tone::unsure);
  for (const std::string& finding : compare::findings(comparison)) page.conclude(finding);

  std::vector<PairCurve> curves = compare::curves_of(comparison);
  std::stable_partition(curves.begin(), curves.end(), [](const PairCurve& curve) {
    return std::ranges::any_of(curve, &Pair::judged);
  });
  Section overview{"Validation",
                   {"Lines are medians, and bands reach from p10 to p90. A series differs if its "
                    "error exceeds the tolerance by more than its spread."}};
  const auto judged = std::ranges::count_if(
      curves, [](const PairCurve& curve) { return std::ranges::any_of(curve, &Pair::judged); });
  if (judged > 2) overview.add(overview_chart(comparison, spaced_out(curves, 200)));
  if (curves.size() > most_curves_compared) {
    overview.paragraphs.push_back(
        fmt::format("Of {} curves, {} follow, those that differ first; validate --csv lists all.",
                    curves.size(), most_curves_compared));
    std::stable_partition(curves.begin(), curves.end(), [](const PairCurve& curve) {
      return std::ranges::any_of(curve, is_off);
    });
    curves.resize(most_curves_compared);
  }

  const std::size_t overlays =
      std::clamp<std::size_t>(most_distributions_compared / curves.size(), 1, 5);
  const bool stands_alone = !overview.figures.empty();
  if (stands_alone) page.sections.push_back(overview);
  for (const PairCurve& curve : curves) {
    Section& section = page.sections.emplace_back(curve_section(comparison, curve, overlays));
    if (stands_alone || &curve != curves.data()) continue;
    section.paragraphs.insert(section.paragraphs.begin(), overview.paragraphs.begin(),
                              overview.paragraphs.end());
  }
}

}  // namespace mpitwin::report
