// For the tests of a run time's basis. Its argument says what it does.
#include <mpi.h>
#include <string.h>

static double message[100000];

static void send_doubles(int rank, int to, int count) {
  if (rank == 0) MPI_Send(message, count, MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
  if (rank == to)
    MPI_Recv(message, 100000, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (strcmp(argv[1], "small") == 0) send_doubles(rank, 1, 1000);
  if (strcmp(argv[1], "large") == 0) send_doubles(rank, 1, 2000);
  if (strcmp(argv[1], "far") == 0) send_doubles(rank, ranks - 1, 1);
  if (strcmp(argv[1], "barrier") == 0) MPI_Barrier(MPI_COMM_WORLD);
  if (strcmp(argv[1], "compute") == 0) smpi_execute_flops(1e9);  // a second of one core
  MPI_Finalize();
  return 0;
}
