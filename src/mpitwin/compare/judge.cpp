#include "mpitwin/compare/judge.hpp"

#include <algorithm>
#include <cmath>

#include "mpitwin/stats/order.hpp"

namespace mpitwin::compare {
namespace {

constexpr std::size_t sizes_of_a_dense_curve = 100;
constexpr std::size_t neighbours_each_side = 7;

/// Half the width of an interval on a logarithmic scale, as a fraction.
double half_width(double low, double high) {
  const double floor = stats::Histogram::axis_start;
  return std::sqrt(std::max(high, floor) / std::max(low, floor)) - 1;
}

/// How far the median of `series` might move if it were measured again.
double spread_of(const results::Series& series, const stats::Histogram& all) {
  // The median's rank among n samples has a standard deviation of sqrt(n) / 2.
  const double reach = 1.96 / (2 * std::sqrt(static_cast<double>(all.count())));
  const double sampling = half_width(all.quantile(0.5 - reach), all.quantile(0.5 + reach));
  const stats::Interval launches = stats::median_interval(series.launch_medians());
  return std::max(sampling, half_width(launches.low, launches.high));
}

/// How far the interval of the launches reaches from their `median` towards `other`, as a fraction.
double reach_towards(const results::Series& series, double median, double other) {
  const stats::Interval launches = stats::median_interval(series.launch_medians());
  const double floor = stats::Histogram::axis_start;
  return std::max(0.0, (other > median ? launches.high / std::max(median, floor)
                                       : median / std::max(launches.low, floor)) -
                           1);
}

std::optional<double> tail_ratio(const stats::Histogram& measured,
                                 const stats::Histogram& simulated, double probability) {
  const auto reaches = [probability](const stats::Histogram& side) {
    const bool is_constant = side.count() > 1 && side.bins().size() == 1;
    return is_constant || static_cast<double>(side.count()) * (1 - probability) > 0.999;
  };
  if (!reaches(measured) || !reaches(simulated)) return std::nullopt;
  return simulated.quantile(probability) / measured.quantile(probability);
}

Verdict verdict_on(double ratio, double tolerance, double spread) {
  constexpr double rounding = 1e-9;
  const bool is_within = ratio <= (1 + tolerance) * (1 + spread) + rounding &&
                         ratio >= (1 - tolerance) / (1 + spread) - rounding;
  if (!is_within) return Verdict::differs;
  return spread > tolerance + rounding ? Verdict::inconclusive : Verdict::holds;
}

}  // namespace

Pair judge(const results::Series& measured, const results::Series& simulated, double tolerance) {
  const stats::Histogram real = measured.merged();
  const stats::Histogram twin = simulated.merged();
  Pair pair{measured, simulated, twin.median() / real.median()};
  if (!measured.averages_only && !simulated.averages_only) {
    pair.p90_ratio = tail_ratio(real, twin, 0.9);
    pair.p99_ratio = tail_ratio(real, twin, 0.99);
    pair.distance = stats::log_distance(real, twin);
  }
  pair.spread = std::hypot(spread_of(measured, real), spread_of(simulated, twin));
  // The very same samples, as from a simulation run twice, leave nothing to doubt.
  pair.verdict =
      real == twin ? Verdict::holds : verdict_on(pair.median_ratio, tolerance, pair.spread);
  if (pair.verdict != Verdict::differs) return pair;

  // Where launches fall into two speeds, the median lies at one end of its interval, and half the
  // width understates how far it might move.
  const double lopsided = std::hypot(reach_towards(measured, real.median(), twin.median()),
                                     reach_towards(simulated, twin.median(), real.median()));
  if (verdict_on(pair.median_ratio, tolerance, lopsided) == Verdict::inconclusive) {
    pair.spread = lopsided;
    pair.verdict = Verdict::inconclusive;
  }
  return pair;
}

bool judge_with_neighbours(std::span<Pair> curve, double tolerance) {
  const auto is_one_launch = [](const Pair& pair) { return pair.measured.launches.size() == 1; };
  if (curve.size() < sizes_of_a_dense_curve || !std::ranges::all_of(curve, is_one_launch)) {
    return false;
  }
  for (std::size_t i = 0; i < curve.size(); ++i) {
    if (curve[i].measured.launches == curve[i].simulated.launches) continue;
    std::vector<double> ratios;
    for (std::size_t j = i - std::min(i, neighbours_each_side);
         j < std::min(curve.size(), i + neighbours_each_side + 1); ++j) {
      ratios.push_back(curve[j].median_ratio);
    }
    const stats::Interval interval = stats::median_interval(ratios);
    const Verdict pooled =
        verdict_on(stats::median(ratios), tolerance, half_width(interval.low, interval.high));
    const bool is_lone_outlier = pooled == Verdict::holds && curve[i].verdict == Verdict::differs;
    curve[i].verdict = is_lone_outlier ? Verdict::inconclusive : pooled;
  }
  return true;
}

}  // namespace mpitwin::compare
