#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/backends/launch/launch.hpp"

/// The user's own MPI program on any back end.
namespace mpitwin::exec {

struct Program {
  /// The program and its arguments.
  std::vector<std::string> words;
  /// Simulated only: what it computes between MPI calls takes the time that it takes here.
  bool computes = true;
  /// Simulated only: SimGrid options, as NAME:VALUE.
  std::vector<std::string> simulator_settings;
  /// Given each line that it prints in its first launch.
  std::function<void(std::string_view)> on_output = [](std::string_view) {};
  /// Given each line of its errors, in every launch.
  std::function<void(std::string_view)> on_error = [](std::string_view) {};
};

/// Launches `program` as often and where `scenario` says, whose kernels are ignored. The result's
/// one series, `run_time` of kernel `exec`, is the longest that a rank spent between MPI_Init and
/// MPI_Finalize. Throws InputError if the program cannot run there.
results::Result run(const Program& program, const scenario::Scenario& scenario,
                    const launch::Options& options);

/// "run time 1.20 s (97% interval 1.19 to 1.22 s), the median of 6 launches on sim"
std::string conclusion(const results::Result& result);

}  // namespace mpitwin::exec
