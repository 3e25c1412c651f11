#pragma once

#include "mpitwin/backends/launch/job.hpp"

namespace mpitwin::launch {

/// `run`, a launch at a time, so that two scenarios can take turns on a machine whose speed drifts.
class Campaign {
 public:
  Campaign(scenario::Scenario scenario, Options options);

  /// False, with nothing run, after the last launch or a failed one.
  bool launch_next();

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
