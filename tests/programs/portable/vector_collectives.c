// Uneven counts, some of them zero, at places that run backwards and leave gaps.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  for (int unit = 1; unit < 10000; unit *= 5000) {
    const int slot = 3 * unit + 1, all = slot * size;
    int counts[MOST], places[MOST], sent[MOST], received[MOST];
    for (int i = 0; i < size; ++i) {
      counts[i] = i % 4 * unit;
      places[i] = (size - 1 - i) * slot;
      sent[i] = (rank + 2 * i) % 4 * unit;
      received[i] = (i + 2 * rank) % 4 * unit;
    }
    int *mine = numbers(all), *result = numbers(all);
    MPI_Gatherv(mine, counts[rank], MPI_INT, result, counts, places, MPI_INT, 1, MPI_COMM_WORLD);
    show("gatherv", result, all);
    MPI_Scatterv(mine, counts, places, MPI_INT, result, counts[rank], MPI_INT, 2, MPI_COMM_WORLD);
    show("scatterv", result, all);
    MPI_Allgatherv(mine, counts[rank], MPI_INT, result, counts, places, MPI_INT, MPI_COMM_WORLD);
    show("allgatherv", result, all);
    MPI_Alltoallv(mine, sent, places, MPI_INT, result, received, places, MPI_INT, MPI_COMM_WORLD);
    show("alltoallv", result, all);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, result, counts, places, MPI_INT,
                   MPI_COMM_WORLD);
    show("allgatherv in place", result, all);
    MPI_Reduce_scatter(mine, result, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    show("reduce_scatter", result, counts[rank]);
  }
  MPI_Finalize();
}
