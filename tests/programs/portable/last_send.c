// The last act of all ranks but one is a send, and they are gone before it is received.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  int* values = numbers(100);
  if (rank > 0) MPI_Send(values, 100, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int from = size - 1; rank == 0 && from > 0; --from) {
    MPI_Recv(values, 100, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    show("received", values, 100);
  }
  MPI_Finalize();
}
