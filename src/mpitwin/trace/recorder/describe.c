#include "mpitwin/trace/recorder/describe.h"

#include <stdlib.h>

// No program's tags are likely to meet these.
enum { first_neighbour_tag = 0x7fff0000 };

static int has(const struct Call* call, int traits) { return (call->kind->traits & traits) != 0; }
static int integer(const struct Call* call, int at) { return (int)call->arguments[at]; }
static Word handle(const struct Call* call, int at) { return handle_of(call->arguments[at]); }
static Word handle_behind(const struct Call* call, int at) {
  return handle_at(call->arguments[at], 0);
}
static Word request_behind(const struct Call* call, int at) {
  return has(call, trait_immediate | trait_persistent) ? handle_behind(call, at) : 0;
}
static struct Status status_of(const struct Call* call, int index) {
  return status_at(call->arguments[call->kind->argument], index);
}

// Where a call has a count and a datatype, or an array of either.
struct Amount {
  int count, type, has_counts, has_types;
};

static uint64_t bytes_of(const struct Call* call, struct Amount amount, int index) {
  const Word counts = call->arguments[amount.count];
  const int64_t count = !amount.has_counts ? (call->is_wide ? (int64_t)counts : (int)counts)
                        : call->is_wide    ? ((const int64_t*)pointer_of(counts))[index]
                                           : integer_at(counts, index);
  if (count <= 0) return 0;
  return (uint64_t)count * size_of_type(amount.has_types
                                            ? handle_at(call->arguments[amount.type], index)
                                            : handle(call, amount.type));
}

static uint64_t bytes_at(const struct Call* call, int count) {
  return bytes_of(call, (struct Amount){count, count + 1}, 0);
}

static int is_a_wait(const struct Call* call) {
  return call->kind->family >= family_wait_one && call->kind->family <= family_wait_some;
}

static int requests_of(const struct Call* call) {
  return !is_a_wait(call) || call->kind->family == family_wait_one ? 1 : integer(call, 0);
}

void prepare_call(struct Call* call) {
  const enum CallFamily family = call->kind->family;
  const int count = requests_of(call);
  call->handles = call->room;
  if (count > few_requests)
    call->handles = call->allocated = calloc((size_t)count, 4 * sizeof(Word));

  Word kept = 0;
  if (is_a_wait(call)) kept = call->arguments[family == family_wait_one ? 0 : 1];
  if (family == family_free_request || family == family_free_communicator ||
      family == family_free_window)
    kept = call->arguments[0];
  if (has(call, trait_matched) && family != family_probe) kept = call->arguments[3];
  for (int i = 0; kept != 0 && i < count; ++i) call->handles[i] = handle_at(kept, i);

  Word* const status = &call->arguments[call->kind->argument];
  const int fills_status = is_a_wait(call) || family == family_receive ||
                           family == family_exchange || family == family_probe;
  if (fills_status && *status == library.ignored_status) *status = (Word)(call->handles + count);
}

static void describe_send(const struct Call* call, int communicator) {
  log_entry((struct LogEntry){.kind = entry_send,
                              .handle = handle(call, communicator),
                              .peer = integer(call, 3),
                              .tag = integer(call, 4),
                              .bytes = bytes_at(call, 1),
                              .request = request_behind(call, 6)});
}

void describe_beginning(const struct Call* call) {
  if (call->kind->family == family_exchange) describe_send(call, call->kind->argument - 1);
  if (call->kind->family == family_send && !has(call, trait_immediate | trait_persistent))
    describe_send(call, 5);
}

static void describe_arrival(const struct Call* call, enum EntryKind kind, Word on, Word message) {
  const struct Status status = status_of(call, 0);
  log_entry((struct LogEntry){.kind = (uint8_t)kind,
                              .handle = on,
                              .peer = status.source,
                              .tag = status.tag,
                              .bytes = status.bytes,
                              .request = message});
}

// How many requests a wait or test has completed, inactive ones included.
static int completions_of(const struct Call* call) {
  const enum CallFamily family = call->kind->family;
  if (family == family_wait_some) return integer_at(call->arguments[2], 0);
  if (has(call, trait_polls) && !integer_at(call->arguments[call->kind->argument - 1], 0)) return 0;
  return family == family_wait_any ? integer_at(call->arguments[2], 0) >= 0 : requests_of(call);
}

static Word completed(const struct Call* call, int index) {
  const enum CallFamily family = call->kind->family;
  return call->handles[family == family_wait_some  ? integer_at(call->arguments[3], index)
                       : family == family_wait_any ? integer_at(call->arguments[2], 0)
                                                   : index];
}

int found_nothing(const struct Call* call) {
  if (!has(call, trait_polls)) return 0;
  if (call->kind->family == family_probe) return !integer_at(call->arguments[3], 0);
  for (int i = is_a_wait(call) ? completions_of(call) : 0; i-- > 0;) {
    if (completed(call, i) != library.null_request) return 0;
  }
  return 1;
}

static void describe_completions(const struct Call* call) {
  for (int i = 0, count = completions_of(call); i < count; ++i) {
    if (completed(call, i) == library.null_request) continue;
    const struct Status status = status_of(call, i);
    log_entry((struct LogEntry){.kind = entry_complete,
                                .flag = (uint8_t)status.was_cancelled,
                                .peer = status.source,
                                .tag = status.tag,
                                .bytes = status.bytes,
                                .request = completed(call, i)});
  }
}

// The arguments of a collective. Position 0 stands for none, but for a barrier's communicator.
struct Signature {
  int communicator, root, operation;
  struct Amount sent, received;
};

static const struct Signature signatures[] = {
    [family_barrier] = {0},
    [family_broadcast] = {4, 3, 0, {1, 2}, {1, 2}},
    [family_gather] = {7, 6, 0, {1, 2}, {4, 5}},
    [family_gatherv] = {8, 7, 0, {1, 2}, {4, 6, 1}},
    [family_scatter] = {7, 6, 0, {1, 2}, {4, 5}},
    [family_scatterv] = {8, 7, 0, {1, 3, 1}, {5, 6}},
    [family_allgather] = {6, 0, 0, {1, 2}, {4, 5}},
    [family_allgatherv] = {7, 0, 0, {1, 2}, {4, 6, 1}},
    [family_alltoall] = {6, 0, 0, {1, 2}, {4, 5}},
    [family_alltoallv] = {8, 0, 0, {1, 3, 1}, {5, 7, 1}},
    [family_alltoallw] = {8, 0, 0, {1, 3, 1, 1}, {5, 7, 1, 1}},
    [family_allreduce] = {5, 0, 4, {2, 3}, {2, 3}},
    [family_reduce] = {6, 5, 4, {2, 3}, {2, 3}},
    [family_reduce_scatter] = {5, 0, 4, {2, 3, 1}, {2, 3, 1}},
    [family_scan] = {5, 0, 4, {2, 3}, {2, 3}},
    [family_exclusive_scan] = {5, 0, 4, {2, 3}, {2, 3}},
    [family_reduce_scatter_block] = {5, 0, 4, {2, 3}, {2, 3}}};

// As the messages that it consists of. On a grid, both neighbours may be one rank.
static void describe_neighbourhood(const struct Call* call, const struct Signature* signature) {
  const Word communicator = handle(call, signature->communicator);
  const int is_grid = is_cartesian(communicator);
  for (int sending = 0; sending < 2; ++sending) {
    const struct Ranks peers = neighbours_in(communicator, sending);
    for (int i = 0; i < peers.count; ++i) {
      log_entry((struct LogEntry){
          .kind = sending ? entry_send : entry_post,
          .handle = communicator,
          .peer = peers.ranks[i],
          .tag = first_neighbour_tag + (is_grid ? i ^ sending : 0),
          .bytes = bytes_of(call, sending ? signature->sent : signature->received, i),
          .request = request_behind(call, signature->communicator + 1)});
    }
    free(peers.ranks);
  }
}

static void describe_collective(const struct Call* call) {
  const enum CallFamily family = call->kind->family;
  const struct Signature* const signature = &signatures[family];
  const Word communicator = handle(call, signature->communicator);
  if (has(call, trait_neighbours)) return describe_neighbourhood(call, signature);
  if (is_between_groups(communicator)) return;

  const int root = signature->root != 0 ? integer(call, signature->root) : -1;
  const int rank = rank_in(communicator);
  // The side that counts on this rank, even with MPI_IN_PLACE.
  const int scatters = family == family_scatter || family == family_scatterv;
  const struct Amount own =
      root >= 0 && scatters == (root == rank) ? signature->sent : signature->received;
  const int size = own.has_counts ? size_of(communicator) : 0;
  const int both_ways = family == family_alltoallv || family == family_alltoallw;
  struct LogEntry entry = {.kind = entry_collective,
                           .handle = communicator,
                           .peer = root,
                           .bytes = family == family_barrier ? 0 : bytes_of(call, own, rank),
                           .request = request_behind(call, signature->communicator + 1),
                           .words = (uint32_t)(both_ways ? 2 * size : size)};
  if (signature->operation != 0) {
    entry.tag = (int32_t)size_of_type(handle(call, own.type));
    entry.flag = (uint8_t)commutes(handle(call, signature->operation));
  }
  log_entry(entry);
  for (int i = 0; both_ways && i < size; ++i)
    log_word(bytes_of(call, call->arguments[0] == library.in_place ? own : signature->sent, i));
  for (int i = 0; i < size; ++i) log_word(bytes_of(call, own, i));
}

void describe_communicator(Word made, Word like, Word parent) {
  struct Ranks groups[2] = {{NULL, 0}, {NULL, 0}};
  if (made != library.null_communicator) {
    groups[0] = members_of(like, 0);
    if (is_between_groups(like)) groups[1] = members_of(like, 1);
  }
  log_entry((struct LogEntry){.kind = entry_communicator,
                              .handle = made,
                              .request = parent,
                              .tag = groups[0].count,
                              .words = (uint32_t)(groups[0].count + groups[1].count)});
  for (int side = 0; side < 2; ++side) {
    for (int i = 0; i < groups[side].count; ++i) log_word((uint64_t)groups[side].ranks[i]);
    free(groups[side].ranks);
  }
}

static void describe_one_sided(const struct Call* call) {
  const enum CallFamily family = call->kind->family;
  const int at = call->kind->argument;
  struct LogEntry entry = {.kind = entry_object, .handle = handle(call, at)};
  if (family == family_expose || family == family_allocate) {
    entry = (struct LogEntry){.kind = entry_window,
                              .handle = handle_behind(call, at),
                              .request = handle(call, at - (family == family_expose ? 1 : 2))};
  } else if (family == family_fence) {
    entry.flag = (integer(call, 0) & library.fence_completes_nothing) != 0;
  } else if (family == family_fetch_one || family == family_swap) {
    const int type = family == family_swap ? 3 : 2;
    entry.bytes = size_of_type(handle(call, type));
    entry.peer = integer(call, type + 1);
  } else if (family != family_flush) {
    const int count = family == family_fetch ? 4 : 1;
    entry.bytes = bytes_at(call, count);
    entry.peer = integer(call, count + 2);
  }
  log_entry(entry);
}

static void describe_post(const struct Call* call) {
  const int is_matched = has(call, trait_matched);
  log_entry(
      (struct LogEntry){.kind = entry_post,
                        .handle = is_matched ? call->handles[0] : handle(call, 5),
                        .peer = !is_matched && integer(call, 3) == library.no_process ? -1 : 0,
                        .request = handle_behind(call, is_matched ? 4 : 6)});
}

void describe_outcome(const struct Call* call) {
  const int at = call->kind->argument;
  const int is_matched = has(call, trait_matched);
  if (call->kind->family < family_init) return describe_collective(call);
  if (is_a_wait(call)) return describe_completions(call);
  switch (call->kind->family) {
    case family_send:
      if (has(call, trait_immediate | trait_persistent)) describe_send(call, 5);
      return;
    case family_receive:
    case family_exchange:
      return describe_arrival(call, entry_receive,
                              is_matched ? call->handles[0] : handle(call, at - 1), 0);
    case family_probe:
      return describe_arrival(call, entry_probe, handle(call, 2),
                              is_matched ? handle_behind(call, at - 1) : 0);
    case family_post:
      return describe_post(call);
    case family_start_one:
      return log_entry((struct LogEntry){.kind = entry_start, .request = handle_behind(call, 0)});
    case family_start_all:
      for (int i = 0; i < integer(call, 0); ++i)
        log_entry(
            (struct LogEntry){.kind = entry_start, .request = handle_at(call->arguments[1], i)});
      return;
    case family_free_request:
      return log_entry((struct LogEntry){.kind = entry_free_request, .request = call->handles[0]});
    case family_split:
    case family_create:
      // A copy that is still being made cannot be asked.
      return describe_communicator(
          handle_behind(call, at),
          has(call, trait_immediate) ? handle(call, 0) : handle_behind(call, at), handle(call, 0));
    case family_free_communicator:
    case family_free_window:
      return log_entry((struct LogEntry){.kind = entry_object, .handle = call->handles[0]});
    default:
      if (call->kind->family >= family_expose && call->kind->family < family_file)
        describe_one_sided(call);
  }
}
