#include "mpitwin/analysis/calibrate/collectives/explanation.hpp"

#include <algorithm>
#include <cmath>

namespace mpitwin::calibrate {
namespace {

/// A correction's logarithm is taken to be normal with this deviation: a factor of two is ordinary.
constexpr double usual_correction = 0.7;

double misfit(const std::vector<Observation>& observations, const twin::Stretch& correction) {
  double sum = 0;
  for (const Observation& seen : observations)
    sum += std::pow(seen.miss(correction) / seen.error, 2);
  return sum;
}

/// Gauss-Newton in the two logarithms, and Laplace's approximation of the likelihood.
Explanation with_correction(const std::vector<Observation>& observations) {
  constexpr double prior = 1 / (usual_correction * usual_correction);
  double x = 0;
  double y = 0;
  double determinant = 0;
  for (int step = 0; step < 25; ++step) {
    const twin::Stretch now{std::exp(x), std::exp(y)};
    double xx = prior;
    double xy = 0;
    double yy = prior;
    double pull_x = -prior * x;
    double pull_y = -prior * y;
    for (const Observation& seen : observations) {
      const double share =
          now.within * seen.within / (now.within * seen.within + now.between * seen.between);
      const double weight = 1 / (seen.error * seen.error);
      xx += weight * share * share;
      xy += weight * share * (1 - share);
      yy += weight * (1 - share) * (1 - share);
      pull_x += weight * share * seen.miss(now);
      pull_y += weight * (1 - share) * seen.miss(now);
    }
    determinant = xx * yy - xy * xy;
    x += std::clamp((yy * pull_x - xy * pull_y) / determinant, -0.5, 0.5);
    y += std::clamp((xx * pull_y - xy * pull_x) / determinant, -0.5, 0.5);
  }
  const twin::Stretch correction{std::exp(x), std::exp(y)};
  return {correction, misfit(observations, correction) + prior * (x * x + y * y) +
                          std::log(determinant / (prior * prior))};
}

}  // namespace

double Observation::miss(const twin::Stretch& correction) const {
  return std::log(seconds / (correction.within * within + correction.between * between));
}

Explanation explain(const std::vector<Observation>& observations) {
  const Explanation as_it_is{{}, misfit(observations, {})};
  const Explanation corrected = with_correction(observations);
  return as_it_is.cost <= corrected.cost ? as_it_is : corrected;
}

std::vector<std::size_t> cheapest_path(const std::vector<std::vector<double>>& costs,
                                       double penalty) {
  std::vector<std::vector<double>> totals = costs;
  const auto cheapest = [](const std::vector<double>& row) {
    return static_cast<std::size_t>(std::ranges::min_element(row) - row.begin());
  };
  for (std::size_t row = 1; row < totals.size(); ++row) {
    const double after_change = std::ranges::min(totals[row - 1]) + penalty;
    for (std::size_t column = 0; column < totals[row].size(); ++column)
      totals[row][column] += std::min(totals[row - 1][column], after_change);
  }
  std::vector<std::size_t> path(costs.size(), cheapest(totals.back()));
  for (std::size_t row = path.size() - 1; row-- > 0;) {
    const std::size_t best = cheapest(totals[row]);
    path[row] = totals[row][path[row + 1]] <= totals[row][best] + penalty ? path[row + 1] : best;
  }
  return path;
}

}  // namespace mpitwin::calibrate
