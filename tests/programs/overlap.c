// Sleeps for the given microseconds while a sum is under way.
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double sum = 1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
  usleep((unsigned)atoi(argv[1]));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return sum == ranks ? 0 : 1;
}
