#include "mpitwin/report/figures/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mpitwin/report/figures/labels.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::report {
namespace {

constexpr double largest_shown = 1e100;

/// No finer than the three digits of a label.
double round_step(double least_step, double largest, const std::string& unit) {
  least_step = std::max(least_step, std::pow(10.0, std::floor(std::log10(largest)) - 2));
  if (unit == "B") return std::exp2(std::max(0.0, std::ceil(std::log2(least_step))));
  const double decade = std::pow(10.0, std::floor(std::log10(least_step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * decade >= least_step) return factor * decade;
  }
  return 10 * decade;
}

std::vector<double> round_ticks(double low, double high, double most, const std::string& unit) {
  const double step = round_step((high - low) / most, std::max(-low, high), unit);
  std::vector<double> ticks;
  const double first = std::ceil(low / step);
  for (int i = 0; i <= most && (first + i) * step <= high; ++i) ticks.push_back((first + i) * step);
  return ticks;
}

}  // namespace

std::string label_on(const Axis& axis, double value) {
  if (!axis.categories.empty()) {
    const auto last = static_cast<double>(axis.categories.size() - 1);
    return axis.categories[static_cast<std::size_t>(std::clamp(std::round(value), 0.0, last))];
  }
  if (value == 0) value = 0;  // not -0
  if (axis.unit == "%") return fmt::format("{:.4g}%", 100 * value);
  if (axis.unit == "x") return fmt::format("{:.4g}x", value);
  if (axis.unit.empty() || axis.unit == "1") {
    return fmt::format("{:.{}g}", value, std::abs(value) >= 1e3 ? 7 : 4);
  }
  return (value < 0 ? "-" : "") +
         with_micro_signs(results::format_value(std::abs(value), axis.unit));
}

Scale::Scale(const Axis& axis, const std::vector<double>& values, double start, double end)
    : axis_(axis), start_(start), end_(end) {
  if (!axis.categories.empty()) {
    low_ = -0.5;
    high_ = static_cast<double>(axis.categories.size()) - 0.5;
    return;
  }
  std::vector<double> shown;
  for (const double value : values) {
    if (can_show(value)) shown.push_back(transformed(value));
  }
  if (axis.include && can_show(*axis.include)) shown.push_back(transformed(*axis.include));
  if (shown.empty()) return;
  const auto [low, high] = std::ranges::minmax(shown);
  // Differences in the last digits must not fill the plot.
  const double least_span = axis.logarithmic ? 0.04 : std::abs(high) * 0.1;
  double margin = std::max(0.04 * (high - low), (least_span - (high - low)) / 2);
  if (margin < 1 / largest_shown) margin = 1;
  low_ = !axis.logarithmic && low == 0 ? 0 : low - margin;
  high_ = high + margin;
}

bool Scale::can_show(double value) const {
  return std::abs(value) < largest_shown && (!axis_.logarithmic || value > 1 / largest_shown);
}

double Scale::transformed(double value) const {
  return axis_.logarithmic && axis_.categories.empty() ? std::log10(value) : value;
}

double Scale::operator()(double value) const {
  if (!can_show(value)) return value > 1 ? end_ : start_;
  return std::lerp(start_, end_,
                   std::clamp((transformed(value) - low_) / (high_ - low_), 0.0, 1.0));
}

std::vector<double> Scale::ticks(double spacing, const Extent& extent) const {
  constexpr int attempts = 4;
  std::vector<double> kept;
  // Fewer ticks in even steps read better than some left out.
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const std::vector<double> candidates = candidate_ticks(spacing * std::pow(1.25, attempt));
    kept.clear();
    for (const double tick : candidates) {
      const bool stands_apart =
          kept.empty() || (std::abs((*this)(tick) - (*this)(kept.back())) >=
                               (extent(tick) + extent(kept.back())) / 2 &&
                           label_on(axis_, tick) != label_on(axis_, kept.back()));
      if (stands_apart) kept.push_back(tick);
    }
    if (kept.size() == candidates.size()) break;
  }
  return kept;
}

std::vector<double> Scale::candidate_ticks(double spacing) const {
  const double most = std::max(2.0, std::abs(end_ - start_) / spacing);
  std::vector<double> ticks;
  for (const double tick : std::set(axis_.ticks.begin(), axis_.ticks.end())) {
    if (can_show(tick) && transformed(tick) >= low_ && transformed(tick) <= high_)
      ticks.push_back(tick);
  }
  if (!ticks.empty()) return ticks;
  if (axis_.categories.empty()) {
    return axis_.logarithmic ? logarithmic_ticks(most) : round_ticks(low_, high_, most, axis_.unit);
  }
  const auto stride = static_cast<std::size_t>(std::ceil((high_ - low_) / most));
  for (std::size_t i = 0; i < axis_.categories.size(); i += stride) {
    ticks.push_back(static_cast<double>(i));
  }
  return ticks;
}

std::vector<double> Scale::logarithmic_ticks(double most) const {
  const double low = std::pow(10.0, low_);
  const double high = std::pow(10.0, high_);
  const double base = axis_.unit == "B" ? 2 : 10;
  const double powers = (high_ - low_) / std::log10(base);
  if (powers < 1) return round_ticks(low, high, most, axis_.unit);

  const int stride = static_cast<int>(std::ceil(powers / most));
  std::vector<double> factors{1};
  if (base == 10 && 2 * powers <= most) factors = {1, 3};
  if (base == 10 && 3 * powers <= most) factors = {1, 2, 5};
  std::vector<double> ticks;
  const int first = static_cast<int>(std::floor(low_ / std::log10(base) / stride)) * stride;
  for (int power = first; std::pow(base, power) <= high; power += stride) {
    for (const double factor : factors) {
      const double tick = factor * std::pow(base, power);
      if (tick >= low && tick <= high && (base == 10 || tick >= 1)) ticks.push_back(tick);
    }
  }
  return ticks;
}

}  // namespace mpitwin::report
