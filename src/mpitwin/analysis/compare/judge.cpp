#include "mpitwin/analysis/compare/judge.hpp"

#include <algorithm>
#include <cmath>

#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::compare {
namespace {

constexpr std::size_t sizes_of_a_dense_curve = 100;
constexpr std::size_t neighbours_each_side = 7;
/// A disturbance that lasts through all samples of a size is believed up to this factor. Between
/// the halves of public measurements such disturbances reach 2.
constexpr double largest_disturbance = 3;
/// One launch in so many may be an outlier.
constexpr std::size_t launches_an_outlier = 5;
constexpr double rounding = 1e-9;

double positive(double value) { return std::max(value, stats::Histogram::axis_start); }

/// How far `interval` reaches from `centre` at most, as a fraction.
double reach_of(const stats::Interval& interval, double centre) {
  return std::max({positive(interval.high) / positive(centre),
                   positive(centre) / positive(interval.low), 1.0}) -
         1;
}

/// Where other samples from the same launches might put a quantile.
stats::Interval sampling_interval(const stats::Histogram& all, double probability) {
  const double reach =
      1.96 * std::sqrt(probability * (1 - probability) / static_cast<double>(all.count()));
  return {all.quantile(std::max(probability - reach, 0.0)),
          all.quantile(std::min(probability + reach, 1.0))};
}

/// Where a new measurement might put a quantile: other samples, or other launches.
stats::Interval interval_of(const results::Series& series, const stats::Histogram& all,
                            double probability) {
  std::vector<double> of_launches;
  for (const stats::Histogram& launch : series.launches) {
    if (!launch.empty()) of_launches.push_back(launch.quantile(probability));
  }
  const stats::Interval launches = stats::median_interval(of_launches);
  const stats::Interval samples = sampling_interval(all, probability);
  return {positive(std::min(launches.low, samples.low)),
          positive(std::max(launches.high, samples.high))};
}

/// How far the median might move. With few launches its interval is their whole range, so the
/// farthest are set aside: they cannot move a median.
double spread_of(const results::Series& series, const stats::Histogram& all) {
  const double median = all.median();
  std::vector<double> launches = series.launch_medians();
  const double with_all = reach_of(stats::median_interval(launches), median);
  std::ranges::sort(launches, {}, [median](double one) { return reach_of({one, one}, median); });
  launches.resize(launches.size() - launches.size() / launches_an_outlier);
  const double of_launches = std::min(with_all, reach_of(stats::median_interval(launches), median));
  // Each average is a launch, and no sample beside that.
  return series.averages_only
             ? of_launches
             : std::max(of_launches, reach_of(sampling_interval(all, 0.5), median));
}

/// Whether every ratio in `ratios` is off by more than `tolerance`.
bool is_beyond(const stats::Interval& ratios, double tolerance) {
  return ratios.low > 1 + tolerance + rounding || ratios.high < 1 - tolerance - rounding;
}

/// `ratios` is where a new measurement might put `ratio`.
Verdict verdict_on(double ratio, const stats::Interval& ratios, double spread, double tolerance) {
  if (is_beyond(ratios, tolerance)) return Verdict::differs;
  return is_beyond({ratio, ratio}, tolerance) || spread > tolerance + rounding
             ? Verdict::inconclusive
             : Verdict::holds;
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

}  // namespace

Pair judge(const results::Series& measured, const results::Series& simulated,
           const Options& options) {
  const stats::Histogram real = measured.merged();
  const stats::Histogram twin = simulated.merged();
  Pair pair{measured, simulated, twin.median() / real.median()};
  if (!measured.averages_only && !simulated.averages_only) {
    pair.p90_ratio = tail_ratio(real, twin, 0.9);
    pair.p99_ratio = tail_ratio(real, twin, 0.99);
    pair.distance = stats::log_distance(real, twin);
  }
  const auto ratios_at = [&](double probability) {
    const stats::Interval below = interval_of(measured, real, probability);
    const stats::Interval above = interval_of(simulated, twin, probability);
    return stats::Interval{above.low / below.high, above.high / below.low};
  };
  pair.spread = std::hypot(spread_of(measured, real), spread_of(simulated, twin));
  // The very same samples, as from a simulation run twice, leave nothing to doubt.
  pair.verdict =
      real == twin ? Verdict::holds
                   : verdict_on(pair.median_ratio, ratios_at(0.5), pair.spread, options.tolerance);
  pair.tail_differs = options.strict && pair.verdict != Verdict::differs &&
                      ((pair.p90_ratio && is_beyond(ratios_at(0.9), options.tolerance)) ||
                       (pair.p99_ratio && is_beyond(ratios_at(0.99), options.tolerance)));
  if (pair.tail_differs) pair.verdict = Verdict::differs;
  return pair;
}

bool judge_with_neighbours(std::span<Pair> curve, double tolerance) {
  const auto is_one_launch = [](const Pair& pair) { return pair.measured.launches.size() == 1; };
  if (curve.size() < sizes_of_a_dense_curve || !std::ranges::all_of(curve, is_one_launch)) {
    return false;
  }
  for (std::size_t i = 0; i < curve.size(); ++i) {
    Pair& pair = curve[i];
    if (pair.tail_differs || pair.measured.launches == pair.simulated.launches) continue;
    std::vector<double> ratios;
    for (std::size_t j = i - std::min(i, neighbours_each_side);
         j < std::min(curve.size(), i + neighbours_each_side + 1); ++j) {
      ratios.push_back(curve[j].median_ratio);
    }
    const double centre = stats::median(ratios);
    const stats::Interval interval = stats::median_interval(ratios);
    const Verdict pooled = verdict_on(centre, interval, reach_of(interval, centre), tolerance);
    const bool is_gross = factor_of(pair.median_ratio) > largest_disturbance;
    if (pair.verdict == Verdict::differs && is_gross) continue;
    pair.pooled_ratio = is_gross ? pair.median_ratio : centre;
    const bool stands_apart = pair.verdict == Verdict::differs ||
                              factor_of(pair.median_ratio) > std::pow(1 + tolerance, 2);
    pair.verdict = pooled == Verdict::holds && stands_apart ? Verdict::inconclusive : pooled;
  }
  return true;
}

}  // namespace mpitwin::compare
