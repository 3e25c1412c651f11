// MPI_IN_PLACE wherever a blocking collective takes it.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  for (int count = 2; count < 100000; count *= 120) {
    const int all = count * size;
    int* values = numbers(all);
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    show("allreduce", values, all);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, values, count, MPI_INT, MPI_COMM_WORLD);
    show("alltoall", values, all);
    MPI_Reduce(rank == 1 ? MPI_IN_PLACE : values, rank == 1 ? values : NULL, count, MPI_INT,
               MPI_BXOR, 1, MPI_COMM_WORLD);
    show("reduce", values, all);
    MPI_Gather(rank == 2 ? MPI_IN_PLACE : values, count, MPI_INT, rank == 2 ? values : NULL, count,
               MPI_INT, 2, MPI_COMM_WORLD);
    show("gather", values, all);
    MPI_Scatter(rank == 3 ? values : NULL, count, MPI_INT, rank == 3 ? MPI_IN_PLACE : values, count,
                MPI_INT, 3, MPI_COMM_WORLD);
    show("scatter", values, all);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, values, count, MPI_INT, MPI_COMM_WORLD);
    show("allgather", values, all);
    MPI_Scan(MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    show("scan", values, all);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    show("reduce_scatter_block", values, count);
  }
  MPI_Finalize();
}
