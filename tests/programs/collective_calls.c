// usage: collective_calls (plain | awkward) [COLLECTIVE BYTES]...
//
// Makes those calls on MPI_COMM_WORLD, and exits 1 if one gives a wrong result. Awkward calls are
// as legal as plain ones: their operation does not commute, their root is not rank 0, and they pass
// nothing where MPI ignores an argument. Over UCX, each rank prints what it has sent.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks, awkward;
static long messages, bytes_sent;

void* ucp_tag_send_nbx(void* to, const void* data, size_t count, unsigned long tag, void* how) {
  void* (*send)(void*, const void*, size_t, unsigned long, void*) =
      dlsym(RTLD_NEXT, "ucp_tag_send_nbx");
  ++messages;
  bytes_sent += (long)count;
  return send(to, data, count, tag, how);
}

// Each half of a number is one coefficient of a map x -> a x + b, and maps are put one after
// another.
static unsigned after(unsigned f, unsigned g) {
  return (f >> 16) * (g >> 16) << 16 | (((f >> 16) * g + f) & 0xffff);
}

static void compose(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i)
    ((unsigned*)right)[i] = after(((unsigned*)left)[i], ((unsigned*)right)[i]);
}

static unsigned term(int of, int i) {
  return (unsigned)(2 * of + 3) << 16 | (unsigned)(of * of + i % 999);
}

static int is_reduced(const unsigned* got, int first, int count) {
  for (int i = 0; i < count; ++i) {
    unsigned total = term(0, first + i);
    for (int of = 1; of < ranks; ++of)
      total = awkward ? after(total, term(of, first + i)) : total + term(of, first + i);
    if (got[i] != total) return 0;
  }
  return 1;
}

static int is_from(const unsigned* got, int of, int first, int count) {
  for (int i = 0; i < count; ++i) {
    if (got[i] != term(of, first + i)) return 0;
  }
  return 1;
}

static int call(const char* name, int n, unsigned* out, unsigned* in, MPI_Op op) {
  MPI_Comm all = MPI_COMM_WORLD;
  MPI_Datatype word = MPI_UNSIGNED;
  const int root = awkward ? 2 : 0;
  if (strcmp(name, "barrier") == 0) return MPI_Barrier(all) == MPI_SUCCESS;
  if (strcmp(name, "broadcast") == 0) {
    MPI_Bcast(out, n, word, root, all);
    return is_from(out, root, 0, n);
  }
  if (strcmp(name, "reduce") == 0) {
    MPI_Reduce(out, in, n, word, op, root, all);
    return rank != root || is_reduced(in, 0, n);
  }
  if (strcmp(name, "allreduce") == 0) {
    MPI_Allreduce(out, in, n, word, op, all);
    return is_reduced(in, 0, n);
  }
  if (strcmp(name, "reduce_scatter") == 0) {
    int counts[64];
    for (int i = 0; i < ranks; ++i) counts[i] = n / ranks + (i == ranks - 1 ? n % ranks : 0);
    MPI_Reduce_scatter(out, in, counts, word, op, all);
    return is_reduced(in, n / ranks * rank, counts[rank]);
  }
  if (strcmp(name, "scatter") == 0) {
    MPI_Scatter(out, awkward && rank != root ? 0 : n, word, in, n, word, root, all);
    return is_from(in, root, rank * n, n);
  }
  int first = 0;
  memcpy(in + rank * n, out, (size_t)n * sizeof(unsigned));
  if (strcmp(name, "gather") == 0) {
    const int in_place = awkward && rank == root;
    MPI_Gather(in_place ? MPI_IN_PLACE : out, in_place ? 0 : n, word, in, n, word, root, all);
    if (rank != root) return 1;
  } else if (strcmp(name, "allgather") == 0) {
    MPI_Allgather(out, n, word, in, n, word, all);
  } else {
    if (awkward) memcpy(in, out, (size_t)(n * ranks) * sizeof(unsigned));
    MPI_Alltoall(awkward ? MPI_IN_PLACE : out, n, word, in, n, word, all);
    first = rank * n;
  }
  for (int of = 0; of < ranks; ++of) {
    if (!is_from(in + of * n, of, first, n)) return 0;
  }
  return 1;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  awkward = strcmp(argv[1], "awkward") == 0;
  MPI_Op op = MPI_SUM;
  if (awkward) MPI_Op_create(compose, 0, &op);
  int failures = 0;
  messages = bytes_sent = 0;
  for (int i = 2; i + 1 < argc; i += 2) {
    const int n = atoi(argv[i + 1]) / 4;
    unsigned* const out = calloc(2 * (size_t)n * (size_t)ranks + 1, sizeof(unsigned));
    for (int j = 0; j < n * ranks; ++j) out[j] = term(rank, j);
    if (!call(argv[i], n, out, out + n * ranks, op)) {
      printf("wrong %s\n", argv[i]);
      ++failures;
    }
    free(out);
  }
  printf("sent %d %ld %ld\n", rank, bytes_sent, messages);
  fflush(stdout);
  MPI_Finalize();
  return failures > 0;
}
