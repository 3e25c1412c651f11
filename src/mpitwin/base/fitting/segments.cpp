#include "mpitwin/base/fitting/segments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "mpitwin/base/fitting/least_squares.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::fitting {
namespace {

/// No measurement is trusted to be closer than this to its protocol's line.
constexpr double least_scatter = 0.01;

double quantile_around(std::span<const double> values, std::size_t centre, std::size_t reach,
                       double probability) {
  const std::size_t begin = centre - std::min(centre, reach);
  const auto window = values.subspan(begin, std::min(centre + reach + 1, values.size()) - begin);
  return stats::quantile({window.begin(), window.end()}, probability);
}

/// The relative scatter round each point, from how far points lie off their neighbours' chord.
std::vector<double> local_scatter(const std::vector<Knot>& points) {
  std::vector<double> scatter(points.size(), least_scatter);
  if (!is_dense(points)) return scatter;
  std::vector<double> misses(points.size());
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const double chord = Curve({points[i - 1], points[i + 1]})(points[i].bytes);
    misses[i] = std::abs(std::log(points[i].seconds / chord));
  }
  constexpr double sigma_per_upper_quartile = 0.71;
  for (std::size_t i = 0; i < points.size(); ++i) {
    scatter[i] =
        std::max(least_scatter, sigma_per_upper_quartile * quantile_around(misses, i, 30, 0.75));
  }
  return scatter;
}

/// Replaces lone outliers by the median of three, which leaves a step as it is.
std::vector<Knot> without_spikes(std::vector<Knot> points, const std::vector<double>& scatter) {
  if (!is_dense(points)) return points;
  std::vector<double> times(points.size());
  std::ranges::transform(points, times.begin(), &Knot::seconds);
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const double usual = quantile_around(times, i, 1, 0.5);
    if (std::abs(std::log(times[i] / usual)) > 4 * scatter[i]) points[i].seconds = usual;
  }
  return points;
}

}  // namespace

bool is_dense(const std::vector<Knot>& points) {
  if (points.size() < 40) return false;
  std::vector<double> steps;
  for (std::size_t i = 1; i < points.size(); ++i) {
    steps.push_back(points[i - 1].bytes / points[i].bytes);
  }
  return stats::median(steps) > 0.9;
}

std::vector<Segment> fit_segments(const std::vector<Knot>& points) {
  const std::vector<double> scatter = local_scatter(points);
  const std::vector<Knot> clean = without_spikes(points, scatter);
  // Schwarz's criterion: a slope, an intercept, and twice a boundary, which is searched for.
  const double price = 4 * std::log(static_cast<double>(points.size()) + 1);

  // best[n] is the cheapest way to explain the first n points.
  struct Cut {
    double cost = std::numeric_limits<double>::infinity();
    std::size_t begin = 0;
    Segment segment;
  };
  std::vector<Cut> best(points.size() + 1);
  best[0].cost = 0;
  for (std::size_t begin = 0; begin < clean.size(); ++begin) {
    LeastSquares fit;
    for (std::size_t i = begin; i < clean.size(); ++i) {
      const double sigma = scatter[i] * clean[i].seconds;
      fit.add({clean[i].bytes}, clean[i].seconds, 1 / (sigma * sigma));
      const LeastSquares::Solution line = fit.best();
      const Segment segment{clean[begin].bytes, clean[i].bytes, line.intercept, line.slopes[0]};
      const double cost = best[begin].cost + price + line.squared_error;
      if (cost < best[i + 1].cost && segment(segment.first) > 0 && segment(segment.last) > 0) {
        best[i + 1] = {cost, begin, segment};
      }
    }
  }

  std::vector<Segment> segments;
  for (std::size_t end = points.size(); end > 0; end = best[end].begin) {
    segments.push_back(best[end].segment);
  }
  std::ranges::reverse(segments);
  return segments;
}

Curve join_segments(const std::vector<Segment>& segments) {
  std::vector<Knot> knots;
  for (const Segment& segment : segments) {
    knots.push_back({segment.first, segment(segment.first)});
    if (segment.last > segment.first) knots.push_back({segment.last, segment(segment.last)});
  }
  return Curve(std::move(knots));
}

}  // namespace mpitwin::fitting
