// Heat diffusion on a torus, cut into strips, one a rank. It knows nothing of mpitwin.
// usage: halo [COLUMNS [STEPS]]
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { rows = 2 };

// Rows 1 to `rows` are this rank's; the two round them are copies of its neighbours'.
static void exchange_halos(double* grid, int columns, int above, int below) {
  const size_t width = (size_t)columns;
  MPI_Request requests[4];
  MPI_Irecv(grid, columns, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(grid + (rows + 1) * width, columns, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(grid + width, columns, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(grid + rows * width, columns, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Status statuses[4];
  MPI_Waitall(4, requests, statuses);
}

// Returns the heat in this rank's rows.
static double diffuse(const double* grid, double* next, size_t width) {
  double heat = 0;
  for (size_t row = 1; row <= rows; ++row) {
    const double* here = grid + row * width;
    for (size_t x = 0; x < width; ++x) {
      const double beside = here[x > 0 ? x - 1 : width - 1] + here[x + 1 < width ? x + 1 : 0];
      next[row * width + x] = (beside + (here - width)[x] + (here + width)[x]) / 4;
      heat += next[row * width + x];
    }
  }
  return heat;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int columns = argc > 1 ? atoi(argv[1]) : 16384;
  const int steps = argc > 2 ? atoi(argv[2]) : 50;
  const size_t cells = (rows + 2) * (size_t)columns;
  double* grids = columns > 0 ? calloc(2 * cells, sizeof(double)) : NULL;
  if (grids == NULL) return MPI_Abort(MPI_COMM_WORLD, 1);
  if (rank == 0) grids[columns] = 1000;

  double heat = 0;
  for (int step = 0; step < steps; ++step) {
    double* grid = grids + (size_t)(step % 2) * cells;
    double* next = grids + (size_t)(1 - step % 2) * cells;
    exchange_halos(grid, columns, (rank + ranks - 1) % ranks, (rank + 1) % ranks);
    const double mine = diffuse(grid, next, (size_t)columns);
    MPI_Allreduce(&mine, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("heat after %d steps: %.6f\n", steps, heat);
  free(grids);
  return MPI_Finalize();
}
