/* Prints the one-way time of single messages, each on a network that has rested for a second. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const int sizes[] = {8, 4096, 16384, 30000, 4194304};
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double* message = calloc(4194304, 1);
  for (int i = 0; i < 5; ++i) {
    if (rank == 0) {
      sleep(1);
      message[0] = MPI_Wtime();
      MPI_Send(message, sizes[i], MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(message, sizes[i], MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      printf("%.10f\n", MPI_Wtime() - message[0]);
    }
  }
  free(message);
  return MPI_Finalize();
}
