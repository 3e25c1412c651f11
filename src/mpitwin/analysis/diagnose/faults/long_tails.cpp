#include "mpitwin/analysis/diagnose/faults/long_tails.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpitwin/analysis/diagnose/baseline/scatter.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {
namespace {

constexpr double least_heaviness = 1.4;
constexpr double deviations_for_a_tail = 6;
/// With fewer, one host is in so many pairs that it drags the others along.
constexpr int least_hosts_for_tails = 5;

double stretch_of(Timing timing) { return std::max(timing.tail / timing.median, 1.0F); }

/// The timing whose tail is typical of a row. A few repetitions catch a rare delay in only some
/// pairs, so it is taken at the upper quartile where other hosts' faults cannot fill a quarter.
Timing typical_timing(std::vector<Partner> row) {
  if (row.empty()) return {1, 1};
  const auto middle = row.begin() + count_of(row) * (row.size() < 12 ? 2 : 3) / 4;
  std::ranges::nth_element(row, middle, {},
                           [](const Partner& partner) { return stretch_of(partner.timing); });
  return middle->timing;
}

}  // namespace

std::vector<Finding> find_heavy_tails(const Survey& survey, const Fabric& fabric,
                                      const Rows& rows) {
  if (fabric.hosts < least_hosts_for_tails) return {};
  std::vector<Timing> middles;
  std::vector<double> stretches;
  for (const auto& row : rows)
    stretches.push_back(stretch_of(middles.emplace_back(typical_timing(row))));
  const double usual = stats::median(stretches);
  const double limit =
      usual * std::max(least_heaviness, std::exp(deviations_for_a_tail * scatter({stretches})));

  std::vector<std::vector<double>> alone(rows.size());
  std::vector<double> all_alone;
  for (const auto& [hosts, timings] : survey.solos) {
    all_alone.push_back(stretch_of(timings.front()));
    for (const int host : {hosts.first, hosts.second}) alone[at(host)].push_back(all_alone.back());
  }
  const double limit_alone = std::sqrt(least_heaviness) * stats::quantile(all_alone, 0.25);

  std::vector<Finding> findings;
  for (int host = 0; host < fabric.hosts; ++host) {
    if (stretches[at(host)] < limit || stats::quantile(alone[at(host)], 0.75) < limit_alone)
      continue;
    Finding& finding = findings.emplace_back(blame(fabric, Fault::heavy_tail, host));
    finding.bytes = survey.sizes.front();
    finding.measured = middles[at(host)].tail;
    finding.expected = usual * middles[at(host)].median;
    finding.pairs = count_of(rows[at(host)]);
    finding.evidence = fmt::format(
        "at {} its pairs' p99 is typically {:.2f}x their median, against {:.2f}x for other hosts; "
        "over {} meetings",
        format_bytes(finding.bytes), stretches[at(host)], usual, finding.pairs);
  }
  return findings;
}

}  // namespace mpitwin::diagnose
