#include "mpitwin/analysis/calibrate/curves.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::calibrate {
namespace {

struct Medians {
  std::vector<fitting::Knot> points;
  /// Each median's relative standard error, where it is known.
  std::vector<std::optional<double>> errors;
};

/// The relative distance between the quartiles of the launches, for each size with three or more.
std::map<Bytes, double> launch_spreads(const Samples& samples) {
  std::map<Bytes, double> spreads;
  for (const auto& [bytes, launches] : samples.launches) {
    if (launches.size() < 3) continue;
    const std::vector<double> medians = results::Series{.launches = launches}.launch_medians();
    const double quartiles = stats::quantile(medians, 0.75) - stats::quantile(medians, 0.25);
    spreads[bytes] = quartiles / std::max(stats::median(medians), least_time);
  }
  return spreads;
}

/// Launches differ more than the samples within one. How much is judged from the sizes nearby, so
/// that a size with few launches counts for less.
double launch_error(const Samples& samples, const std::map<Bytes, double>& spreads, Bytes bytes) {
  std::vector<double> nearby;
  for (auto near = spreads.lower_bound(bytes / 4);
       near != spreads.end() && near->first / 4 <= bytes; ++near)
    nearby.push_back(near->second);
  const auto own = samples.launches.find(bytes);
  if (nearby.empty() || own == samples.launches.end()) return 0;
  return 0.93 * stats::median(nearby) / std::sqrt(static_cast<double>(own->second.size()));
}

/// Each `stride` neighbours as one point, of unknown error.
Medians thinned(const std::vector<fitting::Knot>& points, std::size_t stride) {
  Medians fewer;
  for (std::size_t begin = 0; begin < points.size(); begin += stride) {
    std::vector<double> sizes;
    std::vector<double> times;
    for (std::size_t i = begin; i < std::min(begin + stride, points.size()); ++i) {
      sizes.push_back(points[i].bytes);
      times.push_back(points[i].seconds);
    }
    fewer.points.push_back({std::floor(stats::median(sizes)), stats::median(times)});
    fewer.errors.emplace_back();
  }
  return fewer;
}

Medians medians_of(const Samples& samples) {
  std::map<Bytes, const stats::Histogram*> chosen;
  for (const auto& [bytes, histogram] : samples.single) chosen[bytes] = &histogram;
  for (const auto& [bytes, histogram] : samples.averages) {
    if (samples.uses_average(bytes)) chosen[bytes] = &histogram;
  }
  Medians medians;
  for (const auto& [bytes, histogram] : chosen) {
    medians.points.push_back(
        {static_cast<double>(bytes), std::max(histogram->median(), least_time)});
  }
  // This bounds the twin's size, and the time of what follows, which is quadratic in the sizes.
  constexpr std::size_t most_sizes = 2000;
  if (chosen.size() > most_sizes)
    return thinned(medians.points, (chosen.size() + most_sizes - 1) / most_sizes);

  const std::map<Bytes, double> spreads = launch_spreads(samples);
  for (const auto& [bytes, histogram] : chosen) {
    std::optional<double> error =
        samples.single.contains(bytes) ? error_of_median(*histogram) : 0.0;
    if (error) error = std::max(*error, launch_error(samples, spreads, bytes));
    medians.errors.push_back(error);
  }
  return medians;
}

/// Empirical Bayes: of a size's distance from `smooth`, keep the share that its standard error
/// does not explain, judged by how far its neighbours lie from the curve.
fitting::Curve with_own_departures(const fitting::Curve& smooth, const Medians& medians) {
  const std::vector<fitting::Knot>& points = medians.points;
  if (std::ranges::count(medians.errors, std::optional<double>()) * 2 > std::ssize(points))
    return smooth;
  const auto departure = [&](std::size_t i) {
    return std::log(points[i].seconds / smooth(points[i].bytes));
  };
  constexpr std::size_t reach = 15;
  std::vector<fitting::Knot> knots;
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::vector<double> departures;
    std::vector<double> errors;
    for (std::size_t j = i - std::min(i, reach); j < std::min(i + reach + 1, points.size()); ++j) {
      departures.push_back(std::abs(departure(j)));
      errors.push_back(medians.errors[j].value_or(1));
    }
    constexpr double sigma_per_median_departure = 1.48;
    const double real = std::pow(sigma_per_median_departure * stats::median(departures), 2) -
                        std::pow(stats::median(errors), 2);
    const double kept = real > 0 ? real / (real + std::pow(medians.errors[i].value_or(1), 2)) : 0;
    knots.push_back({points[i].bytes, smooth(points[i].bytes) * std::exp(kept * departure(i))});
  }
  return fitting::Curve(std::move(knots));
}

/// Moves each median towards its neighbours' chord, as far as their errors explain the difference.
fitting::Curve without_chance_bends(const Medians& medians) {
  const std::vector<fitting::Knot>& points = medians.points;
  const auto variance = [&](std::size_t i) { return std::pow(medians.errors[i].value_or(0), 2); };
  std::vector<fitting::Knot> knots = points;
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const double chord = fitting::Curve({points[i - 1], points[i + 1]})(points[i].bytes);
    const double bend = std::log(chord / points[i].seconds);
    const double chance = variance(i) + (variance(i - 1) + variance(i + 1)) / 4;
    // Up to two standard errors it is all chance, and then less and less of it.
    if (chance > 0)
      knots[i].seconds *= std::exp(bend * variance(i) / std::max(chance, bend * bend / 4));
  }
  return fitting::Curve(std::move(knots));
}

fitting::Curve errors_in_seconds(const Medians& medians) {
  std::vector<fitting::Knot> knots = medians.points;
  for (std::size_t i = 0; i < knots.size(); ++i) knots[i].seconds *= medians.errors[i].value_or(0);
  return fitting::Curve(std::move(knots));
}

fitting::Curve smooth_curve(const Metrics& metrics, const std::string& metric) {
  const auto found = metrics.find(metric);
  if (found == metrics.end()) return {};
  const std::vector<fitting::Knot> points = medians_of(found->second).points;
  return fitting::is_dense(points) ? fitting::join_segments(fitting::fit_segments(points))
                                   : fitting::Curve(points);
}

/// From the slope over the largest sizes, which neither latency nor a token bucket's burst affects.
double asymptotic_rate(const fitting::Curve& time) {
  const double largest = time.knots().back().bytes;
  if (largest < KiB) return 0;
  const double average = largest / time(largest);
  const auto rate_from = [&](double bytes) {
    const double from = std::max(bytes, time.knots().front().bytes);
    const double took = time(largest) - time(from);
    return took > 0 ? (largest - from) / took : average;
  };
  // A disturbed median at the near end raises the rate. A longer span can correct that where it
  // falls below the average, as it does behind a token bucket; latency would only bias it.
  const double near = rate_from(largest / 4);
  const double far = rate_from(largest / 16);
  return far < average ? std::min(near, far) : near;
}

}  // namespace

std::optional<double> error_of_median(const stats::Histogram& samples) {
  if (samples.count() < few_samples) return std::nullopt;
  // 1.25 sigma / sqrt(n), with sigma from the quartiles.
  const double spread = samples.quantile(0.75) - samples.quantile(0.25);
  return 0.93 * spread / std::max(samples.median(), least_time) /
         std::sqrt(static_cast<double>(samples.count()));
}

bool Samples::uses_average(Bytes bytes) const {
  const auto size = static_cast<double>(bytes);
  const auto near = single.lower_bound(static_cast<Bytes>(std::ceil(size / band_width)));
  return near == single.end() || static_cast<double>(near->first) > size * band_width;
}

Curves fit_curves(const Metrics& metrics) {
  const Medians medians = medians_of(metrics.at(metric::one_way_time));
  Curves curves{.time = without_chance_bends(medians),
                .time_error = errors_in_seconds(medians),
                .send = smooth_curve(metrics, metric::send_overhead),
                .isend = smooth_curve(metrics, metric::isend_overhead),
                .receive = smooth_curve(metrics, metric::receive_overhead),
                .gap = smooth_curve(metrics, metric::gap),
                .late_send = smooth_curve(metrics, metric::late_receiver_send_time),
                .exchange = smooth_curve(metrics, metric::exchange_time),
                .segments = fitting::fit_segments(medians.points)};
  const bool dense = fitting::is_dense(medians.points);
  if (dense) curves.time = fitting::join_segments(curves.segments);
  curves.rate = asymptotic_rate(curves.time);
  if (dense) curves.time = with_own_departures(curves.time, medians);
  return curves;
}

double interpolation_error(const std::vector<fitting::Knot>& times) {
  std::vector<double> misses;
  for (std::size_t i = 1; i + 1 < times.size(); ++i) {
    const double chord = fitting::Curve({times[i - 1], times[i + 1]})(times[i].bytes);
    misses.push_back(std::abs(std::log(chord / times[i].seconds)));
  }
  constexpr double sigma_per_median = 1.48;
  constexpr double least = 0.01;
  constexpr double if_unknown = 0.1;
  return misses.empty() ? if_unknown : std::max(sigma_per_median * stats::median(misses), least);
}

}  // namespace mpitwin::calibrate
