#include "mpitwin/results/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/results/summary.hpp"

namespace mpitwin::results {
namespace {

/// Two measurements disagree if they are more than `factor` apart at `share` of their sizes.
struct Allowance {
  double factor;
  double share;
};

/// Another latency shows only at small sizes, and another bandwidth only at large ones.
constexpr Allowance of_a_pair{1.5, 0.25};
/// Launches of a collective get other hosts and neighbours, and at small sizes often differ by a
/// factor of 3.
constexpr Allowance of_a_job{3, 0.75};
/// So few sizes can be off by chance, unless they are twice as far off.
constexpr std::size_t few_sizes = 2;

const Allowance& allowance_for(bool is_of_a_pair) { return is_of_a_pair ? of_a_pair : of_a_job; }

}  // namespace

Agreement::Point::Point(const Series& series)
    : ranks(series.key.ranks), bytes(series.key.bytes), unit(series.unit) {
  const stats::Histogram all = series.merged();
  if (all.empty()) return;
  lower_quartile = all.quantile(0.25);
  median = all.median();
  upper_quartile = all.quantile(0.75);
}

void Agreement::add(const Point& first, const Point& second) {
  if (first.median <= 0 || second.median <= 0) return;
  ++sizes_;
  is_of_a_pair_ = first.ranks <= 2;
  const bool is_first_above = first.median > second.median;
  const Point& high = is_first_above ? first : second;
  const Point& low = is_first_above ? second : first;
  const double factor = high.median / low.median;
  if (factor <= allowance_for(is_of_a_pair_).factor || high.lower_quartile <= low.upper_quartile)
    return;
  Excess& excess = is_first_above ? of_first_ : of_second_;
  excess.largest = std::max(excess.largest, factor);
  // The first size, unless there is the one that latencies are quoted at.
  if (++excess.sizes > 1 && first.bytes != 8) return;
  excess.example =
      fmt::format("at {} they give {} and {}", format_bytes(first.bytes),
                  format_value(first.median, first.unit), format_value(second.median, first.unit));
}

std::optional<std::string> Agreement::objection() const {
  const Allowance& allowed = allowance_for(is_of_a_pair_);
  const Excess& excess = of_first_.sizes > of_second_.sizes ? of_first_ : of_second_;
  if (static_cast<double>(excess.sizes) < allowed.share * static_cast<double>(sizes_)) return {};
  const bool is_gross = excess.sizes == sizes_ && excess.largest > 2 * allowed.factor;
  if (excess.sizes <= few_sizes && !is_gross) return {};
  return excess.example;
}

}  // namespace mpitwin::results
