// Reductions that must keep the order of the ranks.
#include "show.h"

// Each pair (a, b) is the map x -> a x + b.
static void compose(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  const int* first = in;
  int* second = in_out;
  for (int i = 0; i < 2 * *count; i += 2) {
    second[i + 1] = (second[i] * first[i + 1] + second[i + 1]) % 10007;
    second[i] = second[i] * first[i] % 10007;
  }
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  MPI_Op op;
  MPI_Op_create(compose, 0, &op);
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  for (int count = 1; count < 100000; count *= 200) {
    int *mine = numbers(2 * count * size), *result = numbers(2 * count);
    MPI_Allreduce(mine, result, count, pair, op, MPI_COMM_WORLD);
    show("allreduce", result, 2 * count);
    MPI_Reduce(mine + 2, result, count, pair, op, 2, MPI_COMM_WORLD);
    if (rank == 2) show("reduce", result, 2 * count);
    MPI_Reduce_scatter_block(mine, result, count, pair, op, MPI_COMM_WORLD);
    show("reduce_scatter_block", result, 2 * count);
    MPI_Scan(mine, result, count, pair, op, MPI_COMM_WORLD);
    show("scan", result, 2 * count);
    MPI_Exscan(mine, result, count, pair, op, MPI_COMM_WORLD);
    if (rank > 0) show("exscan", result, 2 * count);
  }
  MPI_Finalize();
}
