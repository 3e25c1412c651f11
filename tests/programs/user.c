// A user's program, for the tests of `exec`. Its first argument says what it does.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { message_bytes = 1000000 };
static char message[message_bytes];

static void send_once(int rank) {
  if (rank == 0) MPI_Send(message, message_bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  if (rank == 1)
    MPI_Recv(message, message_bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void compute_for_50_ms(void) {
  const clock_t end = clock() + CLOCKS_PER_SEC / 20;
  while (clock() < end) {
  }
}

// For a second and a half, without a word.
static void talk_quietly(int rank) {
  for (int turn = 0; turn < 30; ++turn) {
    if (rank == 0) compute_for_50_ms();
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

static void poll_for_ever(void) {
  for (int found = 0; !found;)
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void print_place(const char* who, int rank) {
  char host[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  MPI_Get_processor_name(host, &length);
  printf("%s %d on <%s>\n", who, rank, host);
  fflush(stdout);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char* const job = argv[1];
  if (strcmp(job, "send") == 0) send_once(rank);
  if (strcmp(job, "compute") == 0 && rank == 0) compute_for_50_ms();
  if (strcmp(job, "place") == 0 || strcmp(job, "deadlock") == 0) print_place("rank", rank);
  if (strcmp(job, "deadlock") == 0)
    MPI_Recv(message, 1, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (strcmp(job, "cpus") == 0 && system("grep Cpus_allowed_list /proc/self/status") != 0) abort();
  if (strcmp(job, "quiet") == 0) talk_quietly(rank);
  if (strcmp(job, "all_compute") == 0) compute_for_50_ms();
  if (strcmp(job, "poll") == 0) poll_for_ever();
  while (strcmp(job, "spin") == 0) compute_for_50_ms();
  for (int line = 0; strcmp(job, "chatter") == 0 && line < 20000; ++line) print_place("rank", rank);
  if (strcmp(job, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 1);
  for (int i = 2; i < argc && rank == 0; ++i) printf("<%s>", argv[i]);
  MPI_Finalize();
  return 0;
}
