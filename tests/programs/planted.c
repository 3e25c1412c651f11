// Programs whose time has one known cause. usage: planted CAUSE [ROUNDS]
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int rank, size;
static char out[1 << 22], in[1 << 22];

static void* burn(void* seconds) {
  struct timespec began, now;
  // Called by its address, which smpicc's macro of the same name leaves alone.
  int (*const read_clock)(clockid_t, struct timespec*) = clock_gettime;
  read_clock(CLOCK_THREAD_CPUTIME_ID, &began);
  do {
    read_clock(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((double)(now.tv_sec - began.tv_sec) + 1e-9 * (double)(now.tv_nsec - began.tv_nsec) <
           *(double*)seconds);
  return NULL;
}

static void shift(int bytes) {
  MPI_Sendrecv(out, bytes, MPI_BYTE, (rank + 1) % size, 0, in, bytes, MPI_BYTE,
               (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Rank 1 computes for 20 ms, and the others for 5.
static void imbalance(void) {
  burn(&(double){rank == 1 ? 0.02 : 0.005});
  MPI_Barrier(MPI_COMM_WORLD);
}

static void chain(void) {
  if (rank > 0) MPI_Recv(in, 8, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Send(out, 8, MPI_BYTE, (rank + 1) % size, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Recv(in, 8, MPI_BYTE, size - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Three threads compute for 20 ms side by side.
static void threads(void) {
  double seconds = 0.02;
  pthread_t helpers[2];
  for (int i = 0; i < 2; ++i) pthread_create(&helpers[i], NULL, burn, &seconds);
  burn(&seconds);
  MPI_Barrier(MPI_COMM_SELF);
  for (int i = 0; i < 2; ++i) pthread_join(helpers[i], NULL);
}

// Rank 0 polls while rank 1 computes for 20 ms.
static void polling(void) {
  MPI_Request request;
  if (rank == 1) {
    burn(&(double){0.02});
    MPI_Send(out, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  } else if (rank == 0) {
    MPI_Irecv(in, 8, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
}

static void* send_bulk(void* nothing) {
  MPI_Send(out, 4000000, MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD);
  return nothing;
}

// One thread sends while another receives.
static void overlapping(void) {
  pthread_t sender;
  pthread_create(&sender, NULL, send_bulk, NULL);
  burn(&(double){0.01});
  MPI_Recv(in, 4000000, MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  pthread_join(sender, NULL);
}

static void train(void) {
  MPI_Request requests[8];
  for (int i = 0; i < 4; ++i) {
    MPI_Irecv(in + i * 1000000, 1000000, MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Isend(out, 1000000, MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD, &requests[4 + i]);
  }
  MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

// Only buffering lets it end.
static void head_on(void) {
  MPI_Send(out, 64, MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD);
  MPI_Recv(in, 64, MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// The same with one request, started again before its first message is received.
static void restart(void) {
  int value = 0;
  MPI_Request request;
  MPI_Send_init(&value, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD, &request);
  for (value = 0; value < 6; ++value) {
    if (value == 2) {
      MPI_Send(&value, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD);
      continue;
    }
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
  for (int expected = 0; expected < 6; ++expected) {
    MPI_Recv(&value, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (value != expected) MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

int main(int argc, char** argv) {
  int provided;
  const int overlaps = strcmp(argv[1], "overlapping") == 0;
  MPI_Init_thread(&argc, &argv, overlaps ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int round = argc > 2 ? atoi(argv[2]) : 1; round > 0; --round) {
    if (strcmp(argv[1], "imbalance") == 0) imbalance();
    if (strcmp(argv[1], "chain") == 0) chain();
    if (strcmp(argv[1], "bulk") == 0) shift(4000000);
    if (strcmp(argv[1], "threads") == 0) threads();
    if (strcmp(argv[1], "polling") == 0) polling();
    if (overlaps) overlapping();
    if (strcmp(argv[1], "train") == 0) train();
    if (strcmp(argv[1], "head_on") == 0) head_on();
    if (strcmp(argv[1], "restart") == 0) restart();
  }
  if (strcmp(argv[1], "unfinished") == 0) MPI_Abort(MPI_COMM_WORLD, 1);
  return MPI_Finalize();
}
