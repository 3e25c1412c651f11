/* Prints what MPI_Wtime makes of 20 ms of this machine's CPU time. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const double began = MPI_Wtime();
  const clock_t end = clock() + CLOCKS_PER_SEC / 50;
  while (clock() < end) continue;
  printf("%.10f\n", MPI_Wtime() - began);
  return MPI_Finalize();
}
