#include "mpitwin/base/fitting/curve.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>

namespace mpitwin::fitting {

Curve::Curve(std::vector<Knot> knots) : knots_(std::move(knots)) {
  if (std::ranges::adjacent_find(knots_, std::greater_equal{}, &Knot::bytes) != knots_.end()) {
    throw std::invalid_argument("a curve's sizes must ascend");
  }
}

double Curve::operator()(double bytes) const {
  if (knots_.empty()) return 0;
  const auto above = std::ranges::upper_bound(knots_, bytes, {}, &Knot::bytes);
  if (above == knots_.begin()) return above->seconds;
  const Knot& below = above[-1];
  if (above == knots_.end()) return below.seconds;
  return std::lerp(below.seconds, above->seconds,
                   (bytes - below.bytes) / (above->bytes - below.bytes));
}

}  // namespace mpitwin::fitting
