// A halo exchange on a grid with open edges, and a sum along its rows.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  int extents[2] = {0, 0};
  MPI_Dims_create(size, 2, extents);
  MPI_Comm grid, row;
  MPI_Cart_create(MPI_COMM_WORLD, 2, extents, (int[]){0, 1}, 0, &grid);
  for (int axis = 0; axis < 2; ++axis) {
    int from, to, *halo = numbers(500);
    MPI_Cart_shift(grid, axis, 1, &from, &to);
    MPI_Sendrecv(numbers(500), 500, MPI_INT, to, axis, halo, 500, MPI_INT, from, axis, grid,
                 MPI_STATUS_IGNORE);
    show("halo", halo, 500);
  }
  MPI_Cart_sub(grid, (int[]){0, 1}, &row);
  int sum;
  MPI_Allreduce(numbers(1), &sum, 1, MPI_INT, MPI_SUM, row);
  show("row", &sum, 1);
  MPI_Finalize();
}
