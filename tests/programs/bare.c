// Calls nothing but MPI, so that the linker finds no use for SimGrid's library.
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  return MPI_Finalize();
}
