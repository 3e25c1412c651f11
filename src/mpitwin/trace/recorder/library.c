#define _GNU_SOURCE
#include "mpitwin/trace/recorder/library.h"

#include <dlfcn.h>
#include <stdlib.h>

struct Library library;

typedef int (*Function)(Word, Word, Word, Word, Word, Word, Word);

static int ask(void** function, const char* name, const Word* words) {
  if (*function == NULL) *function = dlsym(RTLD_NEXT, name);
  return ((Function)*function)(words[0], words[1], words[2], words[3], words[4], words[5],
                               words[6]);
}

#define ASK(name, ...)                                           \
  do {                                                           \
    static void* function;                                       \
    ask(&function, "PMPI_" #name, (const Word[7]){__VA_ARGS__}); \
  } while (0)

static Word symbol(const char* name) { return (Word)dlsym(RTLD_DEFAULT, name); }

int find_library(void) {
  if (symbol("ompi_mpi_comm_world") != 0) {
    library = (struct Library){.world = symbol("ompi_mpi_comm_world"),
                               .self = symbol("ompi_mpi_comm_self"),
                               .null_communicator = symbol("ompi_mpi_comm_null"),
                               .null_request = symbol("ompi_request_null"),
                               .in_place = 1,
                               .no_process = -2,
                               .cartesian = 1,
                               .fence_completes_nothing = 2,
                               .status_size = 24};
  } else if (symbol("MPIR_Dup_fn") != 0) {
    library = (struct Library){.is_mpich = 1,
                               .world = 0x44000000,
                               .self = 0x44000001,
                               .null_communicator = 0x04000000,
                               .null_request = 0x2c000000,
                               .in_place = (Word)-1,
                               .ignored_status = 1,
                               .no_process = -1,
                               .cartesian = 2,
                               .fence_completes_nothing = 8192,
                               .status_size = 20};
  } else {
    return 0;
  }
  Word parent = 0;
  ASK(Comm_get_parent, (Word)&parent);
  return handle_at((Word)&parent, 0) == library.null_communicator;
}

struct Status status_at(Word array, int index) {
  const Word status = array + (Word)index * library.status_size;
  const uint32_t* const field = pointer_of(status);
  if (library.is_mpich) {
    return (struct Status){(int)field[2], (int)field[3], (int)(field[1] & 1),
                           (uint64_t)(field[1] >> 1) << 32 | field[0]};
  }
  return (struct Status){(int)field[0], (int)field[1], field[3] != 0,
                         *(const uint64_t*)pointer_of(status + 16)};
}

uint64_t size_of_type(Word type) {
  uint64_t size = 0;
  ASK(Type_size_x, type, (Word)&size);
  return size;
}

#define PROPERTY(function_name, call) \
  int function_name(Word handle) {    \
    int answer = 0;                   \
    ASK(call, handle, (Word)&answer); \
    return answer;                    \
  }
PROPERTY(commutes, Op_commutative)
PROPERTY(rank_in, Comm_rank)
PROPERTY(size_of, Comm_size)
PROPERTY(is_between_groups, Comm_test_inter)
static PROPERTY(topology_of, Topo_test)

    static struct Ranks room_for(int count) {
  return (struct Ranks){calloc((size_t)count + 1, sizeof(int)), count};
}

struct Ranks members_of(Word communicator, int remote) {
  Word group = 0;
  Word world = 0;
  int size = 0;
  if (remote) {
    ASK(Comm_remote_group, communicator, (Word)&group);
  } else {
    ASK(Comm_group, communicator, (Word)&group);
  }
  ASK(Comm_group, library.world, (Word)&world);
  ASK(Group_size, handle_at((Word)&group, 0), (Word)&size);
  const struct Ranks own = room_for(size);
  const struct Ranks members = room_for(size);
  for (int i = 0; i < size; ++i) own.ranks[i] = i;
  ASK(Group_translate_ranks, handle_at((Word)&group, 0), (Word)size, (Word)own.ranks,
      handle_at((Word)&world, 0), (Word)members.ranks);
  ASK(Group_free, (Word)&group);
  ASK(Group_free, (Word)&world);
  free(own.ranks);
  return members;
}

int is_cartesian(Word communicator) { return topology_of(communicator) == library.cartesian; }

struct Ranks neighbours_in(Word communicator, int sending) {
  enum { distributed_graph = 3 };
  int count = 0;
  if (is_cartesian(communicator)) {
    ASK(Cartdim_get, communicator, (Word)&count);
    const struct Ranks both = room_for(2 * count);
    for (int axis = 0; axis < count; ++axis) {
      ASK(Cart_shift, communicator, (Word)axis, 1, (Word)&both.ranks[2 * axis],
          (Word)&both.ranks[2 * axis + 1]);
    }
    return both;
  }
  if (topology_of(communicator) != distributed_graph) {
    const Word rank = (Word)rank_in(communicator);
    ASK(Graph_neighbors_count, communicator, rank, (Word)&count);
    const struct Ranks both = room_for(count);
    ASK(Graph_neighbors, communicator, rank, (Word)count, (Word)both.ranks);
    return both;
  }
  int outgoing = 0;
  int is_weighted = 0;
  ASK(Dist_graph_neighbors_count, communicator, (Word)&count, (Word)&outgoing, (Word)&is_weighted);
  const struct Ranks sources = room_for(count);
  const struct Ranks targets = room_for(outgoing);
  const struct Ranks weights = room_for(count + outgoing);
  ASK(Dist_graph_neighbors, communicator, (Word)count, (Word)sources.ranks, (Word)weights.ranks,
      (Word)outgoing, (Word)targets.ranks, (Word)(weights.ranks + count));
  free(weights.ranks);
  free(sending ? sources.ranks : targets.ranks);
  return sending ? targets : sources;
}
