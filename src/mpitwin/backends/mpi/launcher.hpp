#pragma once

#include <string>
#include <vector>

#include "mpitwin/backends/options.hpp"
#include "mpitwin/backends/process/process.hpp"

namespace mpitwin::launch {

/// A program that starts MPI ranks, and the arguments that the user gave it.
struct MpiLauncher {
  /// Whose options it takes. Of any other, only `-n` is assumed.
  enum class Dialect { open_mpi, mpich, intel, pals, srun, other };
  Dialect dialect = Dialect::other;
  std::string program;
  std::vector<std::string> arguments;

  /// Whether the user has told it how to bind ranks, in its arguments or the environment.
  bool has_own_binding() const;
  bool is_of_open_mpi_4() const;
};

/// The user's launcher; else `srun` for real MPI in a Slurm allocation; else the one found at build
/// time. Throws InputError if it is not there.
MpiLauncher find_mpi_launcher(const Options& options);

/// What a launcher is asked for.
struct Layout {
  int ranks = 0;
  /// The host of each rank and then any spare ones; empty leaves them to the launcher.
  std::vector<std::string> hosts;
  /// Where it will find `hostfile_text`.
  std::string hostfile;
  /// Whether each rank gets a core of its own.
  bool binds = false;
};

std::string hostfile_text(const MpiLauncher& launcher, const std::vector<std::string>& hosts);

process::Command mpi_command(const MpiLauncher& launcher, const Layout& layout,
                             const std::vector<std::string>& program);

}  // namespace mpitwin::launch
