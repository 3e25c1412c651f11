// Collectives on split, reversed, duplicated and partial communicators, and on one rank.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  MPI_Comm comms[4] = {MPI_COMM_SELF};
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &comms[1]);
  MPI_Comm_dup(comms[1], &comms[2]);
  MPI_Group world, chosen;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 3, (int[]){3, 0, 2}, &chosen);
  MPI_Comm_create(MPI_COMM_WORLD, chosen, &comms[3]);
  for (int i = 0; i < 4 && comms[i] != MPI_COMM_NULL; ++i) {
    int members, all[2 * MOST], *values = numbers(2);
    MPI_Comm_size(comms[i], &members);
    MPI_Allgather(values, 2, MPI_INT, all, 2, MPI_INT, comms[i]);
    show("members", all, 2 * members);
    MPI_Allreduce(values, all, 2, MPI_INT, MPI_MAX, comms[i]);
    show("largest", all, 2);
    MPI_Bcast(values, 2, MPI_INT, members - 1, comms[i]);
    show("the last one's", values, 2);
    MPI_Barrier(comms[i]);
    if (i > 0) MPI_Comm_free(&comms[i]);
  }
  MPI_Finalize();
}
