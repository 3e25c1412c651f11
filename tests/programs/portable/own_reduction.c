// A commutative operation of the user's own at many lengths, and MPI_MAXLOC.
#include "show.h"

static void add_modulo(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) ((int*)in_out)[i] = (((int*)in_out)[i] + ((int*)in)[i]) % 1009;
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  MPI_Op modulo;
  MPI_Op_create(add_modulo, 1, &modulo);
  const int counts[] = {0, 1, 5, 3001, 300007};
  for (int i = 0; i < 5; ++i) {
    int* total = numbers(counts[i]);
    MPI_Allreduce(numbers(counts[i]), total, counts[i], MPI_INT, modulo, MPI_COMM_WORLD);
    show("modulo", total, counts[i]);
  }
  MPI_Op_free(&modulo);

  struct {
    double value;
    int rank;
  } mine[2] = {{rank % 3, rank}, {-rank, rank}}, best[2];
  MPI_Allreduce(mine, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
  show("where the largest are", (int[]){best[0].rank, best[1].rank}, 2);
  MPI_Finalize();
}
