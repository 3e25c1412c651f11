// Persistent requests around a ring, completed in a different way in each turn.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  enum { COUNT = 2000 };
  int *out = numbers(COUNT), *in = numbers(COUNT);
  MPI_Request requests[2];
  MPI_Recv_init(in, COUNT, MPI_INT, left, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(out, COUNT, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[1]);
  for (int turn = 0; turn < 6; ++turn) {
    MPI_Startall(2, requests);
    if (turn % 3 == 0) MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0, which; turn % 3 == 1 && i < 2; ++i)
      MPI_Waitany(2, requests, &which, MPI_STATUS_IGNORE);
    for (int i = 0; turn % 3 == 2 && i < 2; ++i) {
      for (int done = 0; !done;) MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < COUNT; ++i) out[i] = in[i] + turn;
    show("turn", out, COUNT);
  }
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
  for (int done = 0; !done;) MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
