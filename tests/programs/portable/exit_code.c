// Prints after MPI_Finalize, and fails with a status of its own.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  int all[MOST];
  MPI_Gather(numbers(1), 1, MPI_INT, all, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Finalize();
  if (rank > 0) exit(0);
  show("gathered", all, size);
  return 7;
}
