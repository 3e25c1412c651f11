#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace mpitwin::stats {

/// A distribution on the one logarithmic axis that all results share, so that any two merge and
/// compare. Only occupied bins are stored, and each keeps the sum of its values: a quantile is the
/// mean of its bin, exact for a simulation without noise. Count, extremes and mean are exact.
class Histogram {
 public:
  static constexpr double axis_start = 1e-9;
  static constexpr int bins_per_decade = 200;

  struct Bin {
    int index = 0;
    std::uint64_t count = 0;
    double sum = 0;

    double mean() const { return sum / static_cast<double>(count); }
    bool operator==(const Bin&) const = default;
  };

  /// Bin 0 also takes everything below the axis. The axis has no upper end.
  static int bin_of(double value);
  static double lower_edge(int bin);

  Histogram() = default;
  explicit Histogram(std::span<const double> values);
  /// From stored parts. Throws std::invalid_argument if they contradict each other.
  Histogram(std::vector<Bin> bins, double min, double max);

  /// `value` must be finite and not negative.
  void add(double value, std::uint64_t times = 1);
  void merge(const Histogram& other);

  bool empty() const { return count_ == 0; }
  std::uint64_t count() const { return count_; }
  double min() const { return min_; }
  double max() const { return max_; }
  double mean() const;
  /// Interpolates between order statistics, as R and NumPy do. NaN when empty.
  double quantile(double probability) const;
  double median() const { return quantile(0.5); }
  /// In ascending order.
  const std::vector<Bin>& bins() const { return bins_; }

  /// As plain numbers, to send between ranks. Packed histograms can be concatenated: `unpack`
  /// merges all that it finds.
  std::vector<double> pack() const;
  static Histogram unpack(std::span<const double> packed);

  bool operator==(const Histogram&) const = default;

 private:
  void absorb(const Bin& bin, double min, double max);
  double order_statistic(std::uint64_t position) const;

  std::vector<Bin> bins_;
  std::uint64_t count_ = 0;
  double min_ = 0;
  double max_ = 0;
};

/// The Wasserstein distance between the natural logarithms of two distributions: 0.05 means that
/// their quantiles lie about 5% apart on average.
double log_distance(const Histogram& a, const Histogram& b);

}  // namespace mpitwin::stats
