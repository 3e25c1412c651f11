#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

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
  /// A launch of our rank program is stopped at this time.
  std::optional<std::chrono::steady_clock::time_point> deadline;

  bool is_overdue() const { return deadline && std::chrono::steady_clock::now() > *deadline; }
};

/// A host that ranks may be put on.
struct Candidate {
  std::string name;
  /// Hosts of one rack have the same number.
  int rack = 0;
  /// How many ranks it takes when `ranks_per_host` does not give enough places.
  int slots = 1;
};

}  // namespace mpitwin::launch
