#include "mpitwin/backends/sim/seam/requests.hpp"

#include <simgrid/version.h>

#include <cstdarg>
#include <cstdint>
#include <deque>
#include <unordered_map>

#include "mpitwin/backends/sim/seam/smpi_internals.hpp"

#define MPITWIN_START "_ZN7simgrid4smpi7Request5startEv"
#define MPITWIN_FINISH "_ZN7simgrid4smpi7Request11finish_waitEPPS1_P10MPI_Status"
#define MPITWIN_MATCH "_ZN7simgrid4smpi7Request10match_recvEPvS2_PNS_6kernel8activity8CommImplE"
#define MPITWIN_COUNT_SENT "_ZN7simgrid4smpi4Comm23get_sent_messages_countEiii"
#define MPITWIN_COUNT_RECEIVED "_ZN7simgrid4smpi4Comm27get_received_messages_countEiii"
#define MPITWIN_NOTE_RECEIVED "_ZN7simgrid4smpi4Comm33increment_received_messages_countEiii"

namespace mpitwin::simulator::seam {
namespace {

/// An entry outlives its request, until another takes the same address.
std::unordered_map<const void*, Posted> requests_made;

/// SMPI numbers messages to keep them in order. Up to 3.34 a request holds only its latest number,
/// so a buffered message is lost if its request is started again before it is received.
constexpr bool forgets_numbers = SIMGRID_VERSION < 33500;
using Numbers = std::deque<unsigned>;
std::unordered_map<const void*, Numbers> unreceived_numbers;
Numbers* numbers_at_hand = nullptr;

void turn_to_numbers_of(const void* request) {
  const auto found = unreceived_numbers.find(request);
  numbers_at_hand = found == unreceived_numbers.end() ? nullptr : &found->second;
}

}  // namespace

void note_request(const void* request, const Posted& posted, bool is_restartable) {
  if (request_watcher != nullptr) requests_made[request] = posted;
  if (!unreceived_numbers.empty()) unreceived_numbers.erase(request);
  if (forgets_numbers && is_restartable) unreceived_numbers[request];
}

void start_request(void* request) __asm__(MPITWIN_START);
void finish_request(MPI_Request* request, MPI_Status* status) __asm__(MPITWIN_FINISH);
bool match_requests(void* receive, void* send, void* transfer) __asm__(MPITWIN_MATCH);

void start_request(void* request) {
  static const auto original = simgrids_own(&start_request, MPITWIN_START);
  turn_to_numbers_of(request);
  if (request_watcher == nullptr) return original(request);
  request_watcher->begin_post(request, requests_made[request]);
  original(request);
  request_watcher->end_post();
}

void finish_request(MPI_Request* request, MPI_Status* status) {
  static const auto original = simgrids_own(&finish_request, MPITWIN_FINISH);
  if (request_watcher == nullptr) return original(request, status);
  request_watcher->begin_completion(*request);
  original(request, status);
  request_watcher->end_completion();
}

bool match_requests(void* receive, void* send, void* transfer) {
  static const auto original = simgrids_own(&match_requests, MPITWIN_MATCH);
  turn_to_numbers_of(send);
  const bool matches = original(receive, send, transfer);
  if (matches && request_watcher != nullptr) request_watcher->match(send, receive);
  return matches;
}

#if SIMGRID_VERSION < 33500
unsigned count_sent(void* comm, int from, int to, int tag) __asm__(MPITWIN_COUNT_SENT);
unsigned count_received(void* comm, int from, int to, int tag) __asm__(MPITWIN_COUNT_RECEIVED);
void note_received(void* comm, int from, int to, int tag) __asm__(MPITWIN_NOTE_RECEIVED);

unsigned count_sent(void* comm, int from, int to, int tag) {
  static const auto original = simgrids_own(&count_sent, MPITWIN_COUNT_SENT);
  const unsigned number = original(comm, from, to, tag);
  if (numbers_at_hand != nullptr) numbers_at_hand->push_back(number);
  return number;
}

/// Equals the request's latest number when it is the turn of its earliest.
unsigned count_received(void* comm, int from, int to, int tag) {
  static const auto original = simgrids_own(&count_received, MPITWIN_COUNT_RECEIVED);
  const bool has_numbers = numbers_at_hand != nullptr && !numbers_at_hand->empty();
  return original(comm, from, to, tag) +
         (has_numbers ? numbers_at_hand->back() - numbers_at_hand->front() : 0);
}

void note_received(void* comm, int from, int to, int tag) {
  static const auto original = simgrids_own(&note_received, MPITWIN_NOTE_RECEIVED);
  if (numbers_at_hand != nullptr && !numbers_at_hand->empty()) numbers_at_hand->pop_front();
  original(comm, from, to, tag);
}
#endif

// Each argument of an MPI function travels as one word, and those beyond its own are ignored.
#define MPITWIN_WORDS(w) \
  w(0), w(1), w(2), w(3), w(4), w(5), w(6), w(7), w(8), w(9), w(10), w(11), w(12)
#define MPITWIN_PARAMETER(i) std::uintptr_t word##i
#define MPITWIN_ARGUMENT(i) word##i
#define MPITWIN_WATCH_AS(name, symbol, polls)                                    \
  int watched_##name(MPITWIN_WORDS(MPITWIN_PARAMETER)) __asm__(symbol);          \
  int watched_##name(MPITWIN_WORDS(MPITWIN_PARAMETER)) {                         \
    static const auto original = simgrids_own(&watched_##name, symbol);          \
    if (request_watcher != nullptr) request_watcher->enter("MPI_" #name, polls); \
    const int status = original(MPITWIN_WORDS(MPITWIN_ARGUMENT));                \
    if (request_watcher != nullptr) request_watcher->leave();                    \
    return status;                                                               \
  }
#define MPITWIN_POLL(name) MPITWIN_WATCH_AS(name, "PMPI_" #name, true)
#define MPITWIN_WATCH(name) MPITWIN_WATCH_AS(name, "PMPI_" #name, false)
#define MPITWIN_WATCH2(a, b) MPITWIN_WATCH(a) MPITWIN_WATCH(b)
#define MPITWIN_WATCH4(a, b, c, d) MPITWIN_WATCH2(a, b) MPITWIN_WATCH2(c, d)

// clang-format off
MPITWIN_WATCH_AS(Test, "MPI_Test", true)  // calls.cpp has PMPI_Test
MPITWIN_POLL(Testany) MPITWIN_POLL(Testall) MPITWIN_POLL(Testsome)
MPITWIN_POLL(Probe) MPITWIN_POLL(Iprobe) MPITWIN_POLL(Request_get_status)
MPITWIN_WATCH4(Send, Ssend, Bsend, Recv) MPITWIN_WATCH4(Isend, Issend, Ibsend, Irecv)
MPITWIN_WATCH4(Sendrecv, Sendrecv_replace, Start, Startall)
MPITWIN_WATCH4(Wait, Waitany, Waitall, Waitsome)
MPITWIN_WATCH4(Barrier, Ibarrier, Bcast, Ibcast) MPITWIN_WATCH4(Gather, Igather, Gatherv, Igatherv)
MPITWIN_WATCH4(Scatter, Iscatter, Scatterv, Iscatterv)
MPITWIN_WATCH4(Allgather, Iallgather, Allgatherv, Iallgatherv)
MPITWIN_WATCH4(Alltoall, Ialltoall, Alltoallv, Ialltoallv) MPITWIN_WATCH2(Alltoallw, Ialltoallw)
MPITWIN_WATCH4(Reduce, Ireduce, Allreduce, Iallreduce) MPITWIN_WATCH4(Scan, Iscan, Exscan, Iexscan)
MPITWIN_WATCH4(Reduce_scatter, Ireduce_scatter, Reduce_scatter_block, Ireduce_scatter_block)
MPITWIN_WATCH4(Comm_dup, Comm_create, Comm_split, Comm_split_type) MPITWIN_WATCH2(Cart_create, Cart_sub)
MPITWIN_WATCH4(Win_create, Win_allocate, Win_fence, Win_free)
MPITWIN_WATCH4(Win_post, Win_start, Win_complete, Win_wait)
MPITWIN_WATCH4(Win_lock, Win_lock_all, Win_unlock, Win_unlock_all)
MPITWIN_WATCH4(Win_flush, Win_flush_all, Win_flush_local, Win_flush_local_all)
MPITWIN_WATCH4(Put, Get, Accumulate, Get_accumulate) MPITWIN_WATCH2(Compare_and_swap, Finalize)
    // clang-format on

    int control(int level, ...) __asm__("MPI_Pcontrol");

/// SMPI would abort.
int control(int level, ...) {
  std::va_list more;
  va_start(more, level);
  if (request_watcher != nullptr) request_watcher->control(level, va_arg(more, const char*));
  va_end(more);
  return MPI_SUCCESS;
}

}  // namespace mpitwin::simulator::seam
