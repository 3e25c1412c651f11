#pragma once

#include <cstdint>
#include <vector>

#include "mpitwin/base/tabular.hpp"
#include "mpitwin/results/result.hpp"

/// Distributions as plain tables, for other tools to plot.
namespace mpitwin::results {

struct Binning {
  int bins = 50;
  bool logarithmic = true;
  /// Zero stands for the least, or the greatest, sample.
  double low = 0;
  double high = 0;
};

struct CountedRange {
  double low = 0;
  double high = 0;
  std::uint64_t count = 0;
};

/// Bins of equal width or ratio. Each stored bin goes whole to the one that holds its mean, and
/// samples outside the range get one further bin on their side, so the counts add up exactly.
std::vector<CountedRange> rebin(const stats::Histogram& histogram, const Binning& binning);

/// A heading, and a row for each bin with its count, PDF and CDF. Two empty rows part the series,
/// which is how gnuplot's `index` tells them apart.
std::vector<Row> histogram_rows(const std::vector<Series>& series, const Binning& binning);

/// A heading, and a row for each series with its moments and quantiles.
std::vector<Row> statistics_rows(const std::vector<Series>& series);

}  // namespace mpitwin::results
