#pragma once

#include <vector>

namespace mpitwin::fitting {

struct Knot {
  double bytes = 0;
  double seconds = 0;

  bool operator==(const Knot&) const = default;
};

/// Time against message size: straight lines between knots, and level beyond the outer ones.
class Curve {
 public:
  /// Zero everywhere.
  Curve() = default;
  /// Throws std::invalid_argument unless the sizes ascend.
  explicit Curve(std::vector<Knot> knots);

  double operator()(double bytes) const;
  bool empty() const { return knots_.empty(); }
  const std::vector<Knot>& knots() const { return knots_; }

 private:
  std::vector<Knot> knots_;
};

}  // namespace mpitwin::fitting
