#pragma once

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace mpitwin::plan {

/// The routes whose latency follows from some measured ones, by how often they cross each class.
class RouteSpan {
 public:
  using Counts = std::vector<double>;

  /// Returns whether they were news.
  bool add(const Counts& counts) {
    Counts rest = remainder_of(counts);
    const double length = length_of(rest);
    if (length < 1e-6) return false;
    for (double& part : rest) part /= length;
    basis_.push_back(std::move(rest));
    return true;
  }
  bool holds(const Counts& counts) const { return length_of(remainder_of(counts)) < 1e-6; }
  const std::vector<Counts>& basis() const { return basis_; }

 private:
  static double length_of(const Counts& counts) {
    return std::sqrt(std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0));
  }
  Counts remainder_of(Counts counts) const {
    for (const Counts& unit : basis_) {
      const double along = std::inner_product(unit.begin(), unit.end(), counts.begin(), 0.0);
      for (std::size_t i = 0; i < counts.size(); ++i) counts[i] -= along * unit[i];
    }
    return counts;
  }

  std::vector<Counts> basis_;
};

}  // namespace mpitwin::plan
