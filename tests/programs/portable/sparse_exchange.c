// Nobody knows who will write: synchronous sends, probes, and a non-blocking barrier to end on.
#include "show.h"

int main(int argc, char** argv) {
  start(&argc, &argv);
  MPI_Request send, barrier = MPI_REQUEST_NULL;
  MPI_Issend(numbers(1), 1, MPI_INT, (rank * rank + 1) % size, 0, MPI_COMM_WORLD, &send);
  int heard[MOST] = {0};
  for (int sent = 0, over = 0; !over;) {
    int found;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
    if (found)
      MPI_Recv(&heard[status.MPI_SOURCE], 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
    if (sent) {
      MPI_Test(&barrier, &over, MPI_STATUS_IGNORE);
    } else {
      MPI_Test(&send, &sent, MPI_STATUS_IGNORE);
      if (sent) MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    }
  }
  show("heard", heard, size);
  MPI_Finalize();
}
