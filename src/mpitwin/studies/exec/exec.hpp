#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mpitwin/backends/launch/launch.hpp"
#include "mpitwin/studies/exec/neighbour.hpp"
#include "mpitwin/trace/recording.hpp"
#include "mpitwin/trace/trace.hpp"

/// The user's own MPI program on any back end, or its trace in the simulator.
namespace mpitwin::exec {

struct Program {
  /// The program and its arguments, unless there is a trace.
  std::vector<std::string> words;
  std::shared_ptr<const trace::Trace> trace;
  /// Simulated only: what it computes between MPI calls takes the time that it takes here, or that
  /// it took when it was recorded, over `compute_speed`.
  bool computes = true;
  double compute_speed = 1;
  Neighbour neighbour;
  /// Simulated only: SimGrid options, as NAME:VALUE.
  std::vector<std::string> simulator_settings;
  /// Real and emulated only: where its ranks log their calls.
  const trace::Recording* recording = nullptr;
  /// Given each line that it prints in its first launch.
  std::function<void(std::string_view)> on_output = [](std::string_view) {};
  /// Given each line of its errors, in every launch.
  std::function<void(std::string_view)> on_error = [](std::string_view) {};
};

/// Where and how often to launch, from `key=value` settings. Those that concern `program` itself
/// go there. Throws InputError.
scenario::Scenario read_settings(std::vector<std::string> settings, Program& program);

/// Launches `program` as often and where `scenario` says, whose kernels are ignored. The result's
/// first series, `run_time` of kernel `exec`, is the longest that a rank spent between MPI_Init and
/// MPI_Finalize. A simulation adds the tables of results/breakdown.hpp. Throws InputError if the
/// program cannot run there.
results::Result run(Program program, scenario::Scenario scenario, const launch::Options& options);

/// "run time 1.20 s (97% interval 1.19 to 1.22 s), the median of 6 launches on sim"
std::string conclusion(const results::Result& result);

/// The full path of a user's program, and that of the one that plays traces. Both throw InputError.
std::string locate(const std::string& name);
std::string player_program();

/// Simulated ranks on `hosts` share cores only where a host is known to have too few.
void give_ranks_cores(launch::Job& job, const std::vector<std::string>& hosts);

}  // namespace mpitwin::exec
