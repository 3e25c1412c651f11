#include "mpitwin/base/fitting/least_squares.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace mpitwin::fitting {

// West's update, which does not cancel.
void LeastSquares::add(Terms terms, double value, double weight) {
  const Eigen::Vector3d point(terms[0], terms[1], value);
  Eigen::Map<Eigen::Vector3d> means(means_.data());
  const Eigen::Vector3d pull = weight * (point - means);
  weight_ += weight;
  means += pull / weight_;
  Eigen::Map<Eigen::Matrix3d>(products_.data()).noalias() += pull * (point - means).transpose();
}

LeastSquares::Solution LeastSquares::solve(unsigned parts) const {
  const bool has_intercept = (parts & 0b100U) != 0;
  const Eigen::Vector3d means(means_.data());
  Eigen::Matrix3d products(products_.data());
  if (!has_intercept) products += weight_ * means * means.transpose();
  for (unsigned term = 0; term < 2; ++term) {
    if ((parts >> term & 1U) != 0 && products(term, term) > 0) continue;
    products.row(term).setZero();
    products.col(term).setZero();
  }
  const Eigen::Vector2d with_value = products.topRightCorner<2, 1>();
  Eigen::Vector2d slopes(products(0, 0) > 0 ? with_value[0] / products(0, 0) : 0, 0);
  // The search for segments asks for millions of lines, which need no factorisation.
  if (products(1, 1) > 0) slopes = products.topLeftCorner<2, 2>().ldlt().solve(with_value);
  return {has_intercept ? means[2] - slopes.dot(means.head<2>()) : 0,
          {slopes[0], slopes[1]},
          products(2, 2) - slopes.dot(with_value)};
}

// The answer is the free fit of the parts that it leaves above zero, and there are few to try.
LeastSquares::Solution LeastSquares::best_without_negatives() const {
  Solution chosen = solve(0);
  for (unsigned parts = all_parts; parts > 0; --parts) {
    const Solution tried = solve(parts);
    if (std::min({tried.intercept, tried.slopes[0], tried.slopes[1]}) < 0) continue;
    if (parts == all_parts) return tried;
    if (tried.squared_error < chosen.squared_error) chosen = tried;
  }
  return chosen;
}

}  // namespace mpitwin::fitting
