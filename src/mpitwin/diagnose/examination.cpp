#include "mpitwin/diagnose/examination.hpp"

#include <algorithm>

#include "mpitwin/diagnose/cabling.hpp"
#include "mpitwin/diagnose/capacities.hpp"
#include "mpitwin/diagnose/corruption.hpp"
#include "mpitwin/diagnose/grouping.hpp"
#include "mpitwin/diagnose/ratings.hpp"
#include "mpitwin/diagnose/tails.hpp"

namespace mpitwin::diagnose {

Examination::Examination(const Survey& survey, const std::optional<Fabric>& declared,
                         const Options& options) {
  const Rows rows = rows_of(survey, 0);
  fabric_ = declared ? *declared : guess_fabric(survey.hosts, rows);
  if (declared && !fabric_.links_between) {
    const std::size_t last = survey.sizes.size() - 1;
    add(last == 0 || tells_switches_apart(fabric_, rows)
            ? correct_cabling(fabric_, rows, survey.sizes.front())
            : correct_cabling(fabric_, rows_of(survey, last), survey.sizes.back()));
  }
  add(explain_corruption(survey, fabric_));

  std::vector<Meeting> wanted = baseline_pairs(fabric_);
  if (!declared) {
    // In a mesh that was taken for one switch, only these show that a host is far and not slow.
    const std::vector<Meeting> nearest = nearest_pairs(rows);
    wanted.insert(wanted.end(), nearest.begin(), nearest.end());
  }
  const std::vector<Sighting> sightings = sightings_of(survey, wanted);
  settle_ratings(fabric_, options.trust_topology);
  rate_from_measurements(fabric_, survey, sightings);
  expectation_.emplace(fabric_, survey.sizes, sightings, options);
  slowness_ = explain_slowness(survey, fabric_, sightings, *expectation_, options);
  add(slowness_.findings);
  for (const Finding& tail : find_heavy_tails(survey, fabric_, rows)) {
    const Finding slow{.fault = Fault::slow_host, .culprits = tail.culprits};
    if (std::ranges::none_of(findings_,
                             [&slow](const Finding& known) { return known.is_same(slow); }))
      add({tail});
  }
}

void Examination::add(const std::vector<Finding>& found) {
  findings_.insert(findings_.end(), found.begin(), found.end());
}

}  // namespace mpitwin::diagnose
