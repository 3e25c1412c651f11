// The rank program: mpitwin-mpi for real MPI, and mpitwin-smpi for SimGrid.
#include <mpi.h>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/runner/runner.hpp"

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);  // the watchdog is a thread
  mpitwin::comm::after_init();
  mpitwin::runner::run({argv, argv + argc});
  mpitwin::comm::before_finalize();
  MPI_Finalize();
  return 0;
}
