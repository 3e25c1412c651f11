#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/report/figures/chart.hpp"

namespace mpitwin::report {

/// `value` as `axis` names it: "16 KiB", "7.45 µs", "12%", a category.
std::string label_on(const Axis& axis, double value);

/// Maps an axis's values to the pixels between `start` and `end`.
class Scale {
 public:
  /// The scale covers `values`. `axis` must outlive it.
  Scale(const Axis& axis, const std::vector<double>& values, double start, double end);

  bool can_show(double value) const;
  /// Values outside the scale go to its ends.
  double operator()(double value) const;
  /// The pixels that a tick's label takes along the axis.
  using Extent = std::function<double(double tick)>;
  /// Round values, about `spacing` pixels apart or more, whose labels differ and do not touch.
  std::vector<double> ticks(double spacing, const Extent& extent) const;

 private:
  double transformed(double value) const;
  std::vector<double> candidate_ticks(double spacing) const;
  std::vector<double> logarithmic_ticks(double most) const;

  const Axis& axis_;
  double start_;
  double end_;
  double low_ = 0;
  double high_ = 1;
};

}  // namespace mpitwin::report
