#include "mpitwin/analysis/diagnose/faults/corruption.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/analysis/diagnose/survey/pair_sightings.hpp"

namespace mpitwin::diagnose {
namespace {

using WrongBits = std::map<Meeting, std::uint64_t>;

std::vector<int> carriers_of(const Fabric& fabric, Meeting hosts) {
  return hosts.first == hosts.second ? std::vector{hosts.first}
                                     : fabric.uplinks_between(hosts.first, hosts.second);
}

/// The link that carried most of the damaged pairs for the number that it carries at all, or `none`
/// if no two of them share one. Errors come and go, so sound pairs do not clear a link.
int likeliest_carrier(const Fabric& fabric, const WrongBits& wrong) {
  std::map<int, double> damaged;
  for (const auto& [hosts, bits] : wrong) {
    if (hosts.first == hosts.second) return hosts.first;
    for (const int id : carriers_of(fabric, hosts)) ++damaged[id];
  }
  const auto under = fabric.hosts_under();
  int best = none;
  double best_score = 0;
  for (const auto& [id, pairs] : damaged) {
    const double inside = count_of(under[at(id)]);
    const double score = pairs * pairs / (inside * (fabric.hosts - inside));
    if (pairs < 2 || score <= best_score) continue;
    best = id;
    best_score = score;
  }
  return best;
}

}  // namespace

std::vector<Finding> explain_corruption(const Survey& survey, const Fabric& fabric) {
  WrongBits wrong;
  for (const auto& [ranks, bits] : survey.bit_errors) {
    const Meeting hosts = survey.hosts_of(ranks);
    wrong[ordered(hosts.first, hosts.second)] += bits;
  }
  std::vector<Finding> findings;
  while (!wrong.empty()) {
    const int carrier = likeliest_carrier(fabric, wrong);
    const Meeting first = wrong.begin()->first;
    Finding finding = carrier == none ? blame(fabric, Fault::corruption, first)
                                      : blame(fabric, Fault::corruption, carrier);
    if (carrier != none && fabric.twin_of(carrier) != none)
      finding.alternatives.push_back(fabric[fabric.twin_of(carrier)].name);
    finding.pairs = static_cast<int>(std::erase_if(wrong, [&](const auto& entry) {
      const bool is_explained =
          carrier == none ? entry.first == first
                          : std::ranges::count(carriers_of(fabric, entry.first), carrier) > 0;
      if (is_explained) finding.measured += static_cast<double>(entry.second);
      return is_explained;
    }));
    finding.evidence = fmt::format("payloads arrived damaged; wrong bits: {}, pairs: {}",
                                   finding.measured, finding.pairs);
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace mpitwin::diagnose
