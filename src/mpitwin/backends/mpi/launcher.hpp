#pragma once

#include <string>
#include <vector>

#include "mpitwin/backends/options.hpp"
#include "mpitwin/backends/process/process.hpp"

namespace mpitwin::launch {

/// A program that starts MPI ranks, and the arguments that the user gave it.
struct MpiLauncher {
  /// Whose options it takes. Of any other, only `-n` is assumed.
  enum class Dialect { open_mpi, mpich, srun, other };
  Dialect dialect = Dialect::other;
  std::string program;
  std::vector<std::string> arguments;
};

/// The user's launcher; else `srun` for real MPI in a Slurm allocation; else the one found at build
/// time. Throws InputError if it is not there.
MpiLauncher find_mpi_launcher(const Options& options);

/// Starts `ranks` of `program`. `hostfile`, unless empty, holds the host of each rank, one a line.
process::Command mpi_command(const MpiLauncher& launcher, int ranks, const std::string& hostfile,
                             const std::vector<std::string>& program);

}  // namespace mpitwin::launch
