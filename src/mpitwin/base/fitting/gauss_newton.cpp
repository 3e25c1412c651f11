#include "mpitwin/base/fitting/gauss_newton.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace mpitwin::fitting {

std::vector<double> least_squares_from(std::vector<double> start, const Misses& misses) {
  using Eigen::VectorXd;
  const auto misses_at = [&misses](const VectorXd& point) -> VectorXd {
    const std::vector<double> values = misses({point.begin(), point.end()});
    return VectorXd::Map(values.data(), std::ssize(values));
  };
  auto point = VectorXd::Map(start.data(), std::ssize(start));
  VectorXd now = misses_at(point);
  for (int round = 0; round < 30; ++round) {
    constexpr double nudge = 0.02;
    Eigen::MatrixXd slopes(now.size(), point.size());
    for (Eigen::Index i = 0; i < point.size(); ++i)
      slopes.col(i) = (misses_at(point + nudge * VectorXd::Unit(point.size(), i)) - now) / nudge;
    VectorXd step =
        slopes.transpose().lazyProduct(slopes).ldlt().solve(-slopes.transpose().lazyProduct(now));
    step /= std::max(step.cwiseAbs().maxCoeff(), 1.0);
    for (;; step /= 2) {
      if (!(step.norm() > nudge / 4)) return start;
      const VectorXd next = misses_at(point + step);
      if (next.squaredNorm() >= now.squaredNorm()) continue;
      now = next;
      break;
    }
    point += step;
  }
  return start;
}

}  // namespace mpitwin::fitting
