#pragma once

#include <mpi.h>

#include <string>

namespace mpitwin::trace {

/// Makes the calls of this rank's script, with `world` for MPI_COMM_WORLD, on memory that all ranks
/// share. A second of recorded computation is so many `flops`.
void play(const std::string& script, double flops, MPI_Comm world);

}  // namespace mpitwin::trace
