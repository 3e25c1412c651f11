#pragma once

#include <array>

namespace mpitwin::fitting {

/// Weighted least squares for `intercept + slopes[0] * terms[0] + slopes[1] * terms[1]`. It takes a
/// point at a time, and can be asked after each at a cost that does not grow with their number.
class LeastSquares {
 public:
  /// A term that is always zero gets a slope of zero.
  using Terms = std::array<double, 2>;

  struct Solution {
    double intercept = 0;
    Terms slopes{};
    /// Weighted, and summed over the points.
    double squared_error = 0;
  };

  /// The weight is positive.
  void add(Terms terms, double value, double weight = 1);

  Solution best() const { return solve(all_parts); }
  Solution best_without_negatives() const;

 private:
  /// A bit for each slope and then one for the intercept. Parts that are left out stay zero.
  static constexpr unsigned all_parts = 0b111;
  Solution solve(unsigned parts) const;

  double weight_ = 0;
  /// Of the terms and then the value: their means, and the sums of products about those.
  std::array<double, 3> means_{};
  std::array<double, 9> products_{};
};

}  // namespace mpitwin::fitting
