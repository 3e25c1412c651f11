#include "mpitwin/results/distribution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mpitwin::results {
namespace {

using stats::Histogram;

std::vector<double> edges_of(const Histogram& histogram, const Binning& binning) {
  double low = binning.low > 0 ? binning.low : histogram.min();
  const double high = binning.high > 0 ? binning.high : histogram.max();
  if (binning.logarithmic) low = std::max(low, Histogram::axis_start);
  if (low >= high) {
    // Equal samples, or none in the range: one bin as wide as a stored one keeps the PDF finite.
    const int bin = Histogram::bin_of(binning.high > 0 ? high : low);
    return {Histogram::lower_edge(bin), Histogram::lower_edge(bin + 1)};
  }
  std::vector<double> edges;
  for (int i = 0; i < binning.bins; ++i) {
    const double part = static_cast<double>(i) / binning.bins;
    edges.push_back(binning.logarithmic ? low * std::pow(high / low, part)
                                        : low + (high - low) * part);
  }
  edges.push_back(high);
  return edges;
}

/// The numbers come first, so that a column's position does not depend on any text.
Row labelled_row(const std::vector<double>& numbers, const Series& series) {
  Row row;
  for (const double number : numbers)
    row.push_back(std::isfinite(number) ? fmt::format("{:.12g}", number) : "");
  const Key& key = series.key;
  row.insert(row.end(), {std::to_string(key.ranks), std::to_string(key.bytes), key.kernel,
                         key.variant, key.level, key.metric, series.unit});
  return row;
}

Row labelled_heading(Row numbers) {
  numbers.insert(numbers.end(), {"ranks", "bytes", "kernel", "variant", "level", "metric", "unit"});
  return numbers;
}

double central_moment(const Histogram& histogram, int order) {
  const double mean = histogram.mean();
  double sum = 0;
  for (const Histogram::Bin& bin : histogram.bins())
    sum += static_cast<double>(bin.count) * std::pow(bin.mean() - mean, order);
  return histogram.bins().size() < 2 ? 0 : sum / static_cast<double>(histogram.count());
}

}  // namespace

std::vector<CountedRange> rebin(const Histogram& histogram, const Binning& binning) {
  const std::vector<double> edges = edges_of(histogram, binning);
  std::vector<CountedRange> ranges{{histogram.min(), edges.front()}};
  for (std::size_t i = 1; i < edges.size(); ++i) ranges.push_back({edges[i - 1], edges[i]});
  ranges.push_back({edges.back(), histogram.max()});

  for (const Histogram::Bin& bin : histogram.bins()) {
    const double value = std::clamp(bin.mean(), histogram.min(), histogram.max());
    const auto above =
        value == edges.back() ? edges.end() - 1 : std::ranges::upper_bound(edges, value);
    ranges[static_cast<std::size_t>(above - edges.begin())].count += bin.count;
  }
  if (ranges.back().count == 0) ranges.pop_back();
  if (ranges.front().count == 0) ranges.erase(ranges.begin());
  return ranges;
}

std::vector<Row> histogram_rows(const std::vector<Series>& series, const Binning& binning) {
  std::vector<Row> rows{labelled_heading({"low", "high", "count", "pdf", "cdf"})};
  for (const Series& one : series) {
    if (rows.size() > 1) rows.resize(rows.size() + 2);
    const Histogram histogram = one.merged();
    const auto total = static_cast<double>(histogram.count());
    double so_far = 0;
    for (const auto& [low, high, samples] : rebin(histogram, binning)) {
      const auto count = static_cast<double>(samples);
      so_far += count;
      rows.push_back(
          labelled_row({low, high, count, count / total / (high - low), so_far / total}, one));
    }
  }
  return rows;
}

std::vector<Row> statistics_rows(const std::vector<Series>& series) {
  std::vector<Row> rows{
      labelled_heading({"count", "mean", "stddev", "skewness", "kurtosis", "min", "p1", "p10",
                        "p25", "p50", "p75", "p90", "p99", "p99.9", "max"})};
  for (const Series& one : series) {
    const Histogram histogram = one.merged();
    const double deviation = std::sqrt(central_moment(histogram, 2));
    std::vector<double> numbers{static_cast<double>(histogram.count()),
                                histogram.mean(),
                                deviation,
                                central_moment(histogram, 3) / std::pow(deviation, 3),
                                central_moment(histogram, 4) / std::pow(deviation, 4),
                                histogram.min()};
    for (const double p : {0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999})
      numbers.push_back(histogram.quantile(p));
    numbers.push_back(histogram.max());
    rows.push_back(labelled_row(numbers, one));
  }
  return rows;
}

}  // namespace mpitwin::results
