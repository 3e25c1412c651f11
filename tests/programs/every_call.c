// The rarer ways to send, on four ranks, each with a size of its own. Every rank sends 2^k bytes
// for k from 0 to 12, so one that is lost or doubled shows in the sum. usage: every_call FILE
#include <mpi.h>

static int rank, left, right;
static char out[4096], in[2][4096];

static void modes(MPI_Comm comm) {
  static char buffer[4096];
  MPI_Request requests[4];
  MPI_Buffer_attach(buffer, sizeof buffer);
  MPI_Bsend(out, 1, MPI_BYTE, right, 0, comm);
  MPI_Recv(in[0], 99, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);

  MPI_Irecv(in[0], 99, MPI_BYTE, left, 1, comm, &requests[0]);
  MPI_Irecv(in[1], 99, MPI_BYTE, MPI_PROC_NULL, 1, comm, &requests[1]);
  MPI_Barrier(comm);
  MPI_Irsend(out, 2, MPI_BYTE, right, 1, comm, &requests[2]);
  MPI_Isend(out, 77, MPI_BYTE, MPI_PROC_NULL, 1, comm, &requests[3]);
  int indices[4], count = 0;
  while (count != MPI_UNDEFINED) MPI_Waitsome(4, requests, &count, indices, MPI_STATUSES_IGNORE);

  MPI_Ssend_init(out, 4, MPI_BYTE, right, 2, comm, &requests[0]);
  MPI_Recv_init(in[0], 99, MPI_BYTE, MPI_ANY_SOURCE, 2, comm, &requests[1]);
  MPI_Startall(2, requests);
  for (int done = 0; !done;) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);

  MPI_Irecv(in[0], 99, MPI_BYTE, MPI_ANY_SOURCE, 99, comm, &requests[0]);
  MPI_Cancel(&requests[0]);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);

  MPI_Message message;
  MPI_Isend(out, 8, MPI_BYTE, right, 3, comm, &requests[0]);
  MPI_Request_free(&requests[0]);
  MPI_Mprobe(MPI_ANY_SOURCE, 3, comm, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in[0], 99, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  MPI_Issend(out, 16, MPI_BYTE, right, 4, comm, &requests[0]);
  for (int found = 0; !found;) MPI_Improbe(left, 4, comm, &found, &message, MPI_STATUS_IGNORE);
  MPI_Imrecv(in[0], 99, MPI_BYTE, &message, &requests[1]);
  for (int which = 0, done = 0; !done || which != MPI_UNDEFINED;)
    MPI_Testany(2, requests, &which, &done, MPI_STATUS_IGNORE);
}

static void neighbourhoods(void) {
  MPI_Comm ring, star;
  MPI_Request request;
  MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){4}, (int[]){1}, 0, &ring);
  MPI_Neighbor_alltoallv(out, (int[]){32, 64}, (int[]){0, 0}, MPI_BYTE, in, (int[]){64, 32},
                         (int[]){0, 64}, MPI_BYTE, ring);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &left, (int[]){1}, 1, &right, (int[]){1},
                                 MPI_INFO_NULL, 0, &star);
  MPI_Ineighbor_allgather(out, 128, MPI_BYTE, in, 128, MPI_BYTE, star, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void between_groups(void) {
  MPI_Comm half, bridge;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 7, &bridge);
  MPI_Sendrecv(out, 256, MPI_BYTE, rank / 2, 0, in, 256, MPI_BYTE, rank / 2, 0, bridge,
               MPI_STATUS_IGNORE);
  MPI_Barrier(bridge);
}

static void locks(void) {
  MPI_Win window;
  char* exposed;
  MPI_Win_allocate(4096, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, window);
  MPI_Put(out, 512, MPI_BYTE, right, 0, 512, MPI_BYTE, window);
  MPI_Get(in[0], 1024, MPI_BYTE, right, 512, 1024, MPI_BYTE, window);
  MPI_Win_unlock(right, window);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  left = (rank + 3) % 4;
  right = (rank + 1) % 4;
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  modes(copy);
  neighbourhoods();
  between_groups();
  locks();

  MPI_Datatype strided;
  MPI_Type_vector(1024, 2, 4, MPI_BYTE, &strided);
  MPI_Type_commit(&strided);
  MPI_Sendrecv_replace(out, 1, strided, right, 0, left, 0, copy, MPI_STATUS_IGNORE);
  MPI_Request request;
  MPI_Irecv(in[0], 4096, MPI_BYTE, left, 0, copy, &request);
  MPI_Ssend(out, 4096, MPI_BYTE, right, 0, copy);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_File file;
  MPI_File_open(copy, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank, out, 1, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  return MPI_Finalize();
}
