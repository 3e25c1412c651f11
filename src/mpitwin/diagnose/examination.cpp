#include "mpitwin/diagnose/examination.hpp"

#include <set>

#include "mpitwin/diagnose/cabling.hpp"
#include "mpitwin/diagnose/corruption.hpp"
#include "mpitwin/diagnose/grouping.hpp"
#include "mpitwin/diagnose/load.hpp"
#include "mpitwin/diagnose/tails.hpp"

namespace mpitwin::diagnose {

Examination::Examination(const Survey& survey, const std::optional<Fabric>& declared,
                         const Options& options) {
  Rows rows = rows_of(survey, 0);
  fabric_ = declared ? *declared : guess_fabric(survey.hosts, rows);
  const std::vector<Finding> tails = find_heavy_tails(survey, fabric_, rows);
  if (declared && !fabric_.links_between) {
    add(correct_cabling(fabric_, rows, survey.sizes.front()));
    if (survey.sizes.size() > 1) {
      rows.clear();
      add(correct_cabling(fabric_, rows_of(survey, survey.sizes.size() - 1), survey.sizes.back()));
    }
  }
  add(explain_corruption(survey, fabric_));

  std::vector<Meeting> wanted = baseline_pairs(fabric_);
  if (!declared) {
    // In a mesh that was taken for one switch, only these show that a host is far and not slow.
    const std::vector<Meeting> nearest = nearest_pairs(rows);
    wanted.insert(wanted.end(), nearest.begin(), nearest.end());
  }
  sightings_ = sightings_of(survey, wanted);
  expectation_.emplace(fabric_, survey.sizes, sightings_, options);
  slowness_ = explain_slowness(fabric_, survey.sizes, sightings_, *expectation_);
  add(slowness_.findings);

  std::set<std::string> slow;
  for (const Finding& finding : slowness_.findings)
    slow.insert(finding.hosts.begin(), finding.hosts.end());
  for (const std::string& host : survey.hosts) suspect_.push_back(slow.contains(host));
  for (const Finding& finding : tails) {
    if (!slow.contains(finding.culprits.front())) add({finding});
  }
  add(find_narrow_uplinks(survey, fabric_, *expectation_, suspect_));
}

void Examination::add(const std::vector<Finding>& found) {
  findings_.insert(findings_.end(), found.begin(), found.end());
}

}  // namespace mpitwin::diagnose
