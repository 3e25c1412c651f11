#pragma once

#include <string>
#include <vector>

#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/backends/launch/progress.hpp"
#include "mpitwin/kernels/cost.hpp"
#include "mpitwin/kernels/work.hpp"

namespace mpitwin::launch {

/// Runs every launch of `scenario`. Throws InputError if it is refused. If a launch fails, the
/// result holds the cause and the series finished until then.
results::Result run(const scenario::Scenario& scenario, const Options& options);

/// As `run`, with one launch for each of `placements`, which name the host of each rank.
results::Result run_as_placed(scenario::Scenario scenario, const Options& options,
                              const std::vector<std::vector<std::string>>& placements);

/// What the first seconds of a launch have shown, before it measures.
struct Check {
  /// A result without series: the hosts, the library, the binding, and warnings.
  const results::Result& heading;
  /// The seconds that the launcher took.
  double start_up = 0;
};

/// `run`, a launch at a time, so that two scenarios can take turns on a machine whose speed drifts.
class Campaign {
 public:
  Campaign(scenario::Scenario scenario, Options options);

  /// False, with nothing run, after the last launch or a failed one.
  bool launch_next();
  /// Runs the launches that are left; simulated ones side by side, to the same result.
  results::Result& finish();
  /// Makes the launches so far all that the scenario asked for, as a deadline does that cuts a
  /// launch short after the first.
  void end_early();

  /// Told once the ranks of the first launch have passed their checks, unless they are simulated.
  std::function<void(const Check&)> on_checked;
  /// About how many series a launch measures, and how long all launches take on real machines.
  int series() const;
  std::optional<double> expected_seconds(const Check& check) const;
  /// Of a simulation: the CPU time of all launches, and the least memory that it needs.
  kernels::Cost expected_cost() const;
  /// Lowers each kernel's `max_time` to this.
  void limit_series(double seconds);

  /// Whether the last launch was ended from outside or crashed, which leaves its series sound.
  bool was_cut_short() const { return was_cut_short_; }
  const scenario::Scenario& scenario() const { return scenario_; }

  Job& job() { return job_; }
  results::Result& result() { return result_; }

 private:
  struct Launch {
    results::Result result;
    bool was_cut_short = false;
  };

  /// Refuses bad keys now, and not once the job has left the queue.
  void check_kernels();
  /// How many launches, or series that are played, fit in memory at once.
  int room() const;
  bool launch_some(int most);
  Launch run_launch(Job& job, int room, Progress& progress) const;
  Launch run_ranks(const scenario::Scenario& scenario, Job& job, Progress& progress,
                   Outcome& outcome) const;
  bool keep(Launch launch);

  scenario::Scenario scenario_;
  Options options_;
  Job job_;
  std::vector<kernels::Work> work_;
  /// Of one simulated launch.
  kernels::Cost cost_;
  bool has_profiles_ = false;
  double seconds_spent_ = 0;
  int launched_ = 0;
  bool was_cut_short_ = false;
  results::Result result_;
};

}  // namespace mpitwin::launch
