// Prefix sums, as for the offsets of a parallel write.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  for (int count = 1; count < 100000; count *= 300) {
    int* result = numbers(count);
    MPI_Scan(numbers(count), result, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    show("scan", result, count);
    MPI_Exscan(numbers(count), result, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank > 0) show("exscan", result, count);
  }
  MPI_Finalize();
}
