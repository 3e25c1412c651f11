#include "mpitwin/analysis/diagnose/examination.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/analysis/diagnose/baseline/inferred_hierarchy.hpp"
#include "mpitwin/analysis/diagnose/baseline/intended_ratings.hpp"
#include "mpitwin/analysis/diagnose/baseline/measured_ratings.hpp"
#include "mpitwin/analysis/diagnose/faults/corruption.hpp"
#include "mpitwin/analysis/diagnose/faults/long_tails.hpp"
#include "mpitwin/analysis/diagnose/faults/miscabling.hpp"

namespace mpitwin::diagnose {
namespace {

/// Long messages are the second choice: to them, a host among slow ones also seems far from home.
std::vector<Finding> check_cabling(const Survey& survey, Fabric& fabric, const Rows& shortest) {
  if (fabric.is_guessed || fabric.links_between) return {};
  if (survey.sizes.size() == 1 || tells_switches_apart(fabric, shortest))
    return correct_cabling(fabric, shortest, survey.sizes.front());
  return correct_cabling(fabric, rows_of(survey, survey.sizes.size() - 1), survey.sizes.back());
}

std::vector<Meeting> telling_pairs(const Fabric& fabric, const Rows& shortest) {
  std::vector<Meeting> pairs = baseline_pairs(fabric);
  if (!fabric.is_guessed) return pairs;
  // In a mesh that was taken for one switch, only these show that a host is far and not slow.
  const std::vector<Meeting> nearest = nearest_pairs(shortest);
  pairs.insert(pairs.end(), nearest.begin(), nearest.end());
  return pairs;
}

/// One finding is enough for one host.
std::vector<Finding> without_slow_hosts(std::vector<Finding> tails, const Slowness& slowness) {
  std::erase_if(tails, [&slowness](const Finding& tail) {
    return std::ranges::any_of(slowness.findings, [&tail](const Finding& known) {
      return known.fault == Fault::slow_host && known.culprits == tail.culprits;
    });
  });
  return tails;
}

std::vector<std::string> doubts_about(const Survey& survey, const Expectation& expectation,
                                      const Slowness& slowness, const Options& options) {
  std::vector<std::string> remarks;
  if (const int scattered = slowness.scattered_pairs) {
    remarks.push_back(fmt::format(
        "{} pairs are slower than their peers with no link in common; the network "
        "seems to have levels that the hierarchy lacks, so single slow pairs are not reported",
        scattered));
  }
  for (std::size_t size = 0; size < survey.sizes.size(); ++size) {
    const double threshold = expectation.threshold(size);
    if (threshold <= options.threshold) continue;
    remarks.push_back(fmt::format("at {} the noise hides faults below {:.2f}x",
                                  format_bytes(survey.sizes[size]), threshold));
  }
  return remarks;
}

}  // namespace

Examination::Examination(const Survey& survey, const std::optional<Fabric>& declared,
                         const Options& options) {
  const Rows shortest = rows_of(survey, 0);
  fabric_ = declared ? *declared : guess_fabric(survey.hosts, shortest);
  add(check_cabling(survey, fabric_, shortest));
  add(explain_corruption(survey, fabric_));

  const std::vector<Sighting> sightings = sightings_of(survey, telling_pairs(fabric_, shortest));
  settle_ratings(fabric_, options.trust_topology);
  rate_from_measurements(fabric_, survey, sightings);
  expectation_.emplace(fabric_, survey.sizes, sightings, options);
  slowness_ = explain_slowness(survey, fabric_, sightings, *expectation_, options);
  add(slowness_.findings);
  add(without_slow_hosts(find_heavy_tails(survey, fabric_, shortest), slowness_));
  doubts_ = doubts_about(survey, *expectation_, slowness_, options);
}

void Examination::add(const std::vector<Finding>& found) {
  findings_.insert(findings_.end(), found.begin(), found.end());
}

}  // namespace mpitwin::diagnose
