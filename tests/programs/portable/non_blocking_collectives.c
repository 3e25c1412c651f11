// Several non-blocking collectives at once, with a blocking one among them.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  for (int count = 3; count < 100000; count *= 5000) {
    enum { STARTED = 7 };
    const int all = count * size;
    int *mine = numbers(all), *results[STARTED], largest;
    for (int i = 0; i < STARTED; ++i) results[i] = numbers(all);
    MPI_Request requests[STARTED];
    MPI_Ibcast(results[0], count, MPI_INT, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Iallreduce(mine, results[1], count, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[1]);
    MPI_Ialltoall(mine, count, MPI_INT, results[2], count, MPI_INT, MPI_COMM_WORLD, &requests[2]);
    MPI_Allreduce(mine, &largest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Iallgather(mine, count, MPI_INT, results[3], count, MPI_INT, MPI_COMM_WORLD, &requests[3]);
    MPI_Ireduce(mine, results[4], count, MPI_INT, MPI_SUM, 2, MPI_COMM_WORLD, &requests[4]);
    MPI_Iscatter(mine, count, MPI_INT, results[5], count, MPI_INT, 3, MPI_COMM_WORLD, &requests[5]);
    MPI_Igather(mine, count, MPI_INT, results[6], count, MPI_INT, 0, MPI_COMM_WORLD, &requests[6]);
    for (int i = STARTED; i-- > 0;) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    for (int i = 0; i < STARTED; ++i) {
      if (i != 4 || rank == 2)
        show((const char*[]){"bcast", "allreduce", "alltoall", "allgather", "reduce", "scatter",
                             "gather"}[i],
             results[i], all);
    }
    show("largest", &largest, 1);
  }
  MPI_Finalize();
}
