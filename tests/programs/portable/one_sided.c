// Puts, gets and sums through a window.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  int *exposed = numbers(8), *mine = numbers(2), fetched[2];
  MPI_Win window;
  MPI_Win_create(exposed, 8 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(mine, 2, MPI_INT, right, 0, 2, MPI_INT, window);
  MPI_Get(fetched, 2, MPI_INT, left, 2, 2, MPI_INT, window);
  MPI_Accumulate(mine, 2, MPI_INT, 0, 4, 2, MPI_INT, MPI_SUM, window);
  MPI_Win_fence(0, window);
  show("exposed", exposed, 8);
  show("fetched", fetched, 2);
  MPI_Win_free(&window);
  MPI_Finalize();
}
