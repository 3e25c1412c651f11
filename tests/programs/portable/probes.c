// Messages of unknown length, found by blocking and by polling probes, across a collective.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  MPI_Request requests[2];
  MPI_Isend(numbers(rank + 1), rank + 1, MPI_INT, right, 1, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(numbers(30000 + rank), 30000 + rank, MPI_INT, left, 2, MPI_COMM_WORLD, &requests[1]);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Status statuses[2];
  MPI_Probe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &statuses[0]);
  for (int i = 0; i < 2; ++i) {
    for (int found = i == 0; !found;)
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &statuses[i]);
    int count;
    MPI_Get_count(&statuses[i], MPI_INT, &count);
    int* values = numbers(count);
    MPI_Recv(values, count, MPI_INT, statuses[i].MPI_SOURCE, statuses[i].MPI_TAG, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    show("probed", values, count);
  }
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Finalize();
}
