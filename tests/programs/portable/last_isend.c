// A pipeline in which each rank ends with non-blocking sends, a long and a short one.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  const int counts[2] = {50000, 3};
  int* values[2] = {numbers(counts[0]), numbers(counts[1])};
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  for (int i = 0; i < 2; ++i) {
    if (rank > 0)
      MPI_Recv(values[i], counts[i], MPI_INT, left, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    values[i][0] += rank;
    show("passed on", values[i], counts[i]);
    if (right > 0) MPI_Isend(values[i], counts[i], MPI_INT, right, i, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Finalize();
}
