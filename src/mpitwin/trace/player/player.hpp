#pragma once

#include <mpi.h>

#include <string>

namespace mpitwin::trace {

/// What a second of recorded computation becomes: work for the host's cores, or else a pause, which
/// is quicker to simulate.
struct Pace {
  double flops = 0;
  double seconds = 0;
};

/// Makes the calls of this rank's script, with `world` for MPI_COMM_WORLD, on memory that all ranks
/// share.
void play(const std::string& script, Pace pace, MPI_Comm world);

}  // namespace mpitwin::trace
