// The rank program: mpitwin-mpi for real MPI, and mpitwin-smpi for SimGrid.
#include <mpi.h>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/kernels/runner/runner.hpp"

int main(int argc, char** argv) {
  mpitwin::comm::before_init();
  mpitwin::runner::prepare_library({argv, argv + argc});
  // Not MPI_THREAD_FUNNELED, which makes Open MPI lock and adds a third to a short message's time.
  // The watchdog's thread makes no MPI call.
  MPI_Init(&argc, &argv);
  mpitwin::comm::after_init();
  mpitwin::runner::run({argv, argv + argc});
  mpitwin::comm::before_finalize();
  MPI_Finalize();
  return 0;
}
