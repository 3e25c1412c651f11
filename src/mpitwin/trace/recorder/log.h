// What a rank's recorder writes while the program runs. It knows only the rank's own handles, and
// lasts until trace/conversion has made an OTF2 archive of all ranks' logs.
#pragma once

#include <stdint.h>

// Names the directory in which each rank writes a file named after its number.
#define MPITWIN_LOG_VARIABLE "MPITWIN_RECORDING"

enum CallFamily {
  // The collectives come first, as OTF2 numbers them.
  family_barrier,
  family_broadcast,
  family_gather,
  family_gatherv,
  family_scatter,
  family_scatterv,
  family_allgather,
  family_allgatherv,
  family_alltoall,
  family_alltoallv,
  family_alltoallw,
  family_allreduce,
  family_reduce,
  family_reduce_scatter,
  family_scan,
  family_exclusive_scan,
  family_reduce_scatter_block,

  family_init,
  family_finalize,
  family_send,
  family_receive,
  family_post,
  family_exchange,
  family_probe,
  family_start_one,
  family_start_all,
  family_free_request,
  family_peek,
  family_wait_one,
  family_wait_any,
  family_wait_all,
  family_wait_some,
  family_split,
  family_create,
  family_free_communicator,
  family_expose,
  family_allocate,
  family_free_window,
  family_fence,
  family_flush,
  family_put,
  family_get,
  family_accumulate,
  family_fetch,
  family_fetch_one,
  family_swap,
  // Replay models neither of these.
  family_file,
  family_other
};

enum CallTrait {
  trait_immediate = 1,
  trait_persistent = 2,
  trait_synchronous = 4,
  trait_buffered = 8,
  trait_polls = 16,
  trait_matched = 32,
  trait_neighbours = 64
};

struct CallKind {
  const char* name;
  enum CallFamily family;
  int traits;
  int argument;
};

enum CallNumber {
#define CALL(name, family, traits, argument) call_##name,
#include "mpitwin/trace/recorder/calls.h"
#undef CALL
  number_of_calls
};

static const struct CallKind call_kinds[] = {
#define CALL(name, family, traits, argument) {"MPI_" #name, family_##family, traits, argument},
#include "mpitwin/trace/recorder/calls.h"
#undef CALL
};

// Each says which fields it uses. A peer is a rank of the communicator, and negative for none.
enum EntryKind {
  entry_host,          // the words spell its name
  entry_enter,         // call, time, computation before it, tag: how many polls failed
  entry_leave,         // time, flag: another thread's call cuts in
  entry_send,          // handle, peer, tag, bytes, request
  entry_receive,       // handle, peer, tag, bytes
  entry_post,          // handle, peer, request; from a neighbour, tag and bytes too
  entry_probe,         // handle, peer, tag, request: the message, if it is matched
  entry_start,         // request
  entry_complete,      // request, peer, tag, bytes, flag: it was cancelled
  entry_free_request,  // request
  entry_collective,    // handle, peer: the root, tag: an element's size, flag: it commutes, bytes,
                       // request, words: the bytes of each rank, and then those from each
  entry_communicator,  // handle, request: its parent, words: its ranks, tag: how many are local
  entry_window,        // handle, request: its communicator
  entry_object         // handle, peer, bytes, flag: a fence that completes nothing
};

struct LogEntry {
  uint8_t kind;
  uint8_t flag;
  uint16_t call;
  int32_t peer;
  int32_t tag;
  // So many 64-bit words follow.
  uint32_t words;
  // A communicator, a window or a matched message.
  uint64_t handle;
  // Times are in nanoseconds.
  union {
    uint64_t request;
    uint64_t computation;
  };
  union {
    uint64_t bytes;
    uint64_t time;
  };
};
