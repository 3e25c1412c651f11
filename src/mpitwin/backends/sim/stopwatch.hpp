#pragma once

namespace mpitwin::simulator {

/// SMPI 3.32 reads the thread's CPU clock on entering and leaving every MPI call, even if it does
/// not simulate computation. These system calls cost nearly as much as all the rest of a short
/// message. From now on it reads the wall clock, which needs none.
void time_ranks_by_the_wall_clock();

}  // namespace mpitwin::simulator
