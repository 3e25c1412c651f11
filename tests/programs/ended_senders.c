/* Prints the time in four receives, two named and two not, whose senders have ended. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const int sources[] = {1, 2, MPI_ANY_SOURCE, MPI_ANY_SOURCE};
  int rank = 0;
  int values[2] = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank > 0) {
    MPI_Send(values, rank, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Send(values, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
  }
  sleep(1);
  for (int i = 0; i < 4; ++i) {
    const double began = MPI_Wtime();
    MPI_Recv(values, 2, MPI_INT, sources[i], 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("%.10f\n", MPI_Wtime() - began);
  }
  return MPI_Finalize();
}
