// Workers ask for tasks, which are received from any source and with any tag.
#include "show.h"

enum { TASKS = 40 };

int main(int argc, char** argv) {
  start(&argc, &argv);
  MPI_Status status;
  if (rank == 0) {
    int squares[TASKS + 1] = {0};
    for (int next = 1, working = size - 1; working > 0; ++next) {
      int square;
      MPI_Recv(&square, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
      squares[status.MPI_TAG] = square;
      working -= next > TASKS;
      MPI_Send(NULL, 0, MPI_INT, status.MPI_SOURCE, next > TASKS ? 0 : next, MPI_COMM_WORLD);
    }
    show("squares", squares, TASKS + 1);
  } else {
    status.MPI_TAG = 0;
    do {
      const int square = status.MPI_TAG * status.MPI_TAG;
      MPI_Send(&square, 1, MPI_INT, 0, status.MPI_TAG, MPI_COMM_WORLD);
      MPI_Recv(NULL, 0, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    } while (status.MPI_TAG > 0);
  }
  MPI_Finalize();
}
