#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/results/result.hpp"
#include "mpitwin/scenario/scenario.hpp"

namespace mpitwin::launch {

enum class Backend { sim, mpi, emu };

/// Throws InputError for anything but "sim", "mpi" and "emu".
Backend backend_named(const std::string& name);
std::string name_of(Backend backend);

struct Options {
  Backend backend = Backend::sim;
  /// Real MPI only: the hosts to run on, in any topology format.
  std::string hostfile;
  /// Real and emulated MPI: the user's launcher instead of the one found at build time, and further
  /// arguments for it.
  std::string launcher;
  std::vector<std::string> launcher_arguments;
  /// The rank program, if not the one beside this program: one built for another MPI library.
  std::string rank_program;
  /// Told what is being measured.
  std::function<void(const std::string&)> on_progress = [](const std::string&) {};
  /// Emulated only: `key=value` words for emulation::parse_settings.
  std::vector<std::string> emulation;
  /// Simulated and emulated only: `key=value` words for `edit_platform`.
  std::vector<std::string> platform_edits;
};

/// Runs every launch of `scenario`. Throws InputError if it is refused. If a launch fails, the
/// result holds the cause and the series finished until then.
results::Result run(const scenario::Scenario& scenario, const Options& options);

/// As `run`, with one launch for each of `placements`, which name the host of each rank.
results::Result run_as_placed(scenario::Scenario scenario, const Options& options,
                              const std::vector<std::vector<std::string>>& placements);

}  // namespace mpitwin::launch
