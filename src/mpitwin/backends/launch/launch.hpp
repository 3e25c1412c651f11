#pragma once

#include <string>
#include <vector>

#include "mpitwin/backends/launch/job.hpp"

namespace mpitwin::launch {

/// Runs every launch of `scenario`. Throws InputError if it is refused. If a launch fails, the
/// result holds the cause and the series finished until then.
results::Result run(const scenario::Scenario& scenario, const Options& options);

/// As `run`, with one launch for each of `placements`, which name the host of each rank.
results::Result run_as_placed(scenario::Scenario scenario, const Options& options,
                              const std::vector<std::vector<std::string>>& placements);

/// `run`, a launch at a time, so that two scenarios can take turns on a machine whose speed drifts.
class Campaign {
 public:
  Campaign(scenario::Scenario scenario, Options options);

  /// False, with nothing run, after the last launch or a failed one.
  bool launch_next();
  /// Runs the launches that are left.
  results::Result& finish();

  Job& job() { return job_; }
  results::Result& result() { return result_; }

 private:
  scenario::Scenario scenario_;
  Options options_;
  Job job_;
  int launched_ = 0;
  results::Result result_;
};

}  // namespace mpitwin::launch
