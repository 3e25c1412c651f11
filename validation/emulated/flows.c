// Each rank of the first half streams to its partner in the second. Each receiver prints the bytes
// a second that it got during a second in which all were streaming.
#include <mpi.h>
#include <stdio.h>

enum { chunk = 32768, more = 0, last = 1 };

static void stream_to(int partner, char* buffer) {
  for (const double end = MPI_Wtime() + 1.4; MPI_Wtime() < end;)
    MPI_Send(buffer, chunk, MPI_BYTE, partner, more, MPI_COMM_WORLD);
  MPI_Send(buffer, 0, MPI_BYTE, partner, last, MPI_COMM_WORLD);
}

static void count_from(int partner, char* buffer) {
  const double from = MPI_Wtime() + 0.2;
  long bytes = 0;
  MPI_Status status;
  do {
    MPI_Recv(buffer, chunk, MPI_BYTE, partner, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    const double time = MPI_Wtime();
    if (time >= from && time < from + 1) bytes += chunk;
  } while (status.MPI_TAG == more);
  printf("flow %ld\n", bytes);
}

int main(int argc, char** argv) {
  static char buffer[chunk];
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank < ranks / 2) {
    stream_to(rank + ranks / 2, buffer);
  } else {
    count_from(rank - ranks / 2, buffer);
  }
  return MPI_Finalize();
}
