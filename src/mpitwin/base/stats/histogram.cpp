#include "mpitwin/base/stats/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace mpitwin::stats {

int Histogram::bin_of(double value) {
  if (value <= axis_start) return 0;
  return static_cast<int>((std::log10(value) - std::log10(axis_start)) * bins_per_decade);
}

double Histogram::lower_edge(int bin) {
  return axis_start * std::pow(10.0, static_cast<double>(bin) / bins_per_decade);
}

Histogram::Histogram(std::span<const double> values) {
  for (const double value : values) add(value);
}

Histogram::Histogram(std::vector<Bin> bins, double min, double max)
    : bins_(std::move(bins)), min_(min), max_(max) {
  if (!(0 <= min && min <= max && std::isfinite(max)))
    throw std::invalid_argument("a histogram's extremes are wrong");
  int previous = -1;
  for (const Bin& bin : bins_) {
    const bool count_overflows = count_ + bin.count <= count_;
    if (bin.index <= previous || bin.index > bin_of(max) + 1 || count_overflows ||
        !(bin.sum >= 0)) {
      throw std::invalid_argument("a histogram's bins are out of order, empty or out of range");
    }
    constexpr double rounding = 1e-6;
    if (bin.mean() < min * (1 - rounding) || bin.mean() > max * (1 + rounding) ||
        std::abs(bin_of(std::min(bin.mean(), max)) - bin.index) > 1) {
      throw std::invalid_argument("a histogram's bin holds values that lie outside it");
    }
    previous = bin.index;
    count_ += bin.count;
  }
}

void Histogram::add(double value, std::uint64_t times) {
  if (!std::isfinite(value) || value < 0) {
    throw std::invalid_argument("a sample is negative or not finite");
  }
  if (times > 0) absorb({bin_of(value), times, value * static_cast<double>(times)}, value, value);
}

void Histogram::merge(const Histogram& other) {
  for (const Bin& bin : other.bins_) absorb(bin, other.min_, other.max_);
}

void Histogram::absorb(const Bin& bin, double min, double max) {
  min_ = empty() ? min : std::min(min_, min);
  max_ = std::max(max_, max);
  count_ += bin.count;
  const auto place = std::ranges::lower_bound(bins_, bin.index, {}, &Bin::index);
  if (place == bins_.end() || place->index != bin.index) {
    bins_.insert(place, bin);
  } else {
    place->count += bin.count;
    place->sum += bin.sum;
  }
}

double Histogram::mean() const {
  double sum = 0;
  for (const Bin& bin : bins_) sum += bin.sum;
  return std::clamp(sum / static_cast<double>(count_), min_, max_);
}

double Histogram::order_statistic(std::uint64_t position) const {
  if (position == 0) return min_;
  if (position + 1 >= count_) return max_;
  auto bin = bins_.begin();
  for (; position >= bin->count; ++bin) position -= bin->count;
  return std::clamp(bin->mean(), min_, max_);
}

double Histogram::quantile(double probability) const {
  if (empty()) return std::numeric_limits<double>::quiet_NaN();
  const double position = std::clamp(probability, 0.0, 1.0) * static_cast<double>(count_ - 1);
  const auto below = static_cast<std::uint64_t>(position);
  return std::lerp(order_statistic(below), order_statistic(below + 1),
                   position - std::floor(position));
}

std::vector<double> Histogram::pack() const {
  std::vector<double> packed;
  for (const Bin& bin : bins_) {
    packed.insert(packed.end(), {static_cast<double>(bin.index), static_cast<double>(bin.count),
                                 bin.sum, min_, max_});
  }
  return packed;
}

Histogram Histogram::unpack(std::span<const double> packed) {
  Histogram merged;
  for (; packed.size() >= 5; packed = packed.subspan(5)) {
    merged.absorb({static_cast<int>(packed[0]), static_cast<std::uint64_t>(packed[1]), packed[2]},
                  packed[3], packed[4]);
  }
  return merged;
}

double log_distance(const Histogram& a, const Histogram& b) {
  // The area between the two cumulative distributions.
  std::vector<std::pair<double, double>> steps;
  const auto add_steps = [&steps](const Histogram& histogram, double sign) {
    for (const Histogram::Bin& bin : histogram.bins()) {
      const double share = static_cast<double>(bin.count) / static_cast<double>(histogram.count());
      steps.emplace_back(std::log(std::max(bin.mean(), Histogram::axis_start)), sign * share);
    }
  };
  add_steps(a, 1);
  add_steps(b, -1);
  std::ranges::sort(steps);
  double area = 0;
  double gap = 0;
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    gap += steps[i].second;
    area += std::abs(gap) * (steps[i + 1].first - steps[i].first);
  }
  return area;
}

}  // namespace mpitwin::stats
