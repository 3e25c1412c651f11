// Reductions to every root, short and long, with nothing after the last.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  for (int root = 0; root < size; ++root) {
    const int count = root % 2 == 0 ? 1 : 70001;
    int* total = numbers(count);
    MPI_Reduce(numbers(count), total, count, MPI_INT, MPI_SUM, root, MPI_COMM_WORLD);
    if (rank == root) show("sum", total, count);
  }
  MPI_Finalize();
}
