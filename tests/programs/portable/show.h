// The programs of this directory print the same lines, in some order, under every correct MPI, on
// four to MOST ranks.
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 16 };

static int rank, size, left, right;

static inline void start(int* argc, char*** argv) {
  MPI_Init(argc, argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;
}

// `count` numbers that no other rank has.
static inline int* numbers(int count) {
  int* values = (int*)malloc(sizeof(int) * (size_t)(count + 1));
  for (int i = 0; i < count; ++i) values[i] = 1000 * (rank + 1) + i % 997;
  return values;
}

// The first and last value, and a checksum that depends on the order of all.
static inline void show(const char* what, const int* values, int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; ++i) sum = 31 * sum + (unsigned)values[i];
  printf("rank %d, %s: %d values, %d to %d, checksum %u\n", rank, what, count,
         count > 0 ? values[0] : 0, count > 0 ? values[count - 1] : 0, sum);
  fflush(stdout);
}
