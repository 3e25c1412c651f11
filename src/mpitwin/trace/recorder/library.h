// The MPI library of the program, reached without its header. Every argument of an MPI function is
// an integer or a pointer, and so travels as one word; what else differs between the binary
// interfaces of Open MPI and of MPICH's family is here.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uintptr_t Word;

struct Library {
  int is_mpich;
  Word world, self, null_communicator, null_request, in_place, ignored_status;
  int no_process, cartesian, fence_completes_nothing;
  size_t status_size;
};
extern struct Library library;

// Once MPI is initialised. False if it is of neither family, or if this process was spawned.
int find_library(void);

static inline Word handle_of(Word word) { return library.is_mpich ? (uint32_t)word : word; }
static inline void* pointer_of(Word word) {
  return (void*)word;  // NOLINT(performance-no-int-to-ptr)
}
static inline int integer_at(Word array, int index) { return ((int*)pointer_of(array))[index]; }
static inline Word handle_at(Word array, int index) {
  return library.is_mpich ? (uint32_t)integer_at(array, index) : ((Word*)pointer_of(array))[index];
}

struct Status {
  int source, tag, was_cancelled;
  uint64_t bytes;
};
struct Status status_at(Word array, int index);

uint64_t size_of_type(Word type);
int commutes(Word handle);
int rank_in(Word handle);
int size_of(Word handle);
int is_between_groups(Word handle);

// The caller frees `ranks`.
struct Ranks {
  int* ranks;
  int count;
};
// As ranks of the world, negative for a stranger.
struct Ranks members_of(Word communicator, int remote);
// Those from which a neighbourhood collective receives, or to which it sends.
struct Ranks neighbours_in(Word communicator, int sending);
int is_cartesian(Word communicator);
