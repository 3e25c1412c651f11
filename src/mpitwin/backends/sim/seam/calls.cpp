// Listens to SMPI's calls, and mends those that are wrong or slow.
#include <xbt/xbt_os_time.h>

#include <atomic>
#include <span>
#include <xbt/backtrace.hpp>

#include "mpitwin/backends/sim/seam/requests.hpp"
#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/backends/sim/seam/smpi_internals.hpp"
#include "mpitwin/base/index.hpp"

#define MPITWIN_NEW_REQUEST "_ZN7simgrid4smpi7RequestC1EPKviPNS0_8DatatypeElliPNS0_4CommEjPNS0_2OpE"

namespace mpitwin::simulator::seam {
namespace {

enum RequestFlag : unsigned {
  persistent = 0x1,
  sending = 0x4,
  immediate = 0x20,
  synchronous = 0x40,
  one_sided = 0x200,
  buffered = 0x2000
};

std::vector<std::function<void(const Send&)>> send_listeners;
void (*return_listener)() = [] {};
std::atomic<bool> has_entered_mpi = false;
void (*assertion_listener)() = [] {};
bool waits_in_order = false;
bool is_overridden = false;
auto start_timer = simgrids_own(&xbt_os_threadtimer_start, "xbt_os_threadtimer_start");
auto stop_timer = simgrids_own(&xbt_os_threadtimer_stop, "xbt_os_threadtimer_stop");

}  // namespace

void on_send(std::function<void(const Send&)> listener) {
  send_listeners.push_back(std::move(listener));
}
bool is_in_simgrid() { return has_entered_mpi; }
void on_return_from_mpi(void (*listener)()) { return_listener = listener; }
void on_failed_assertion(void (*listener)()) { assertion_listener = listener; }
bool has_been_overridden() { return is_overridden; }
void wait_for_requests_in_order() { waits_in_order = true; }
void time_ranks_by_the_wall_clock() {
  start_timer = xbt_os_walltimer_start;
  stop_timer = xbt_os_walltimer_stop;
}

void construct_request(void* request, const void* buffer, int elements, MPI_Datatype type,
                       aid_t sender, aid_t receiver, int tag, MPI_Comm comm, unsigned flags,
                       MPI_Op operation) __asm__(MPITWIN_NEW_REQUEST);

void construct_request(void* request, const void* buffer, int elements, MPI_Datatype type,
                       aid_t sender, aid_t receiver, int tag, MPI_Comm comm, unsigned flags,
                       MPI_Op operation) {
  static const auto original = simgrids_own(&construct_request, MPITWIN_NEW_REQUEST);
  const bool is_two_sided = (flags & one_sided) == 0;
  const bool is_restartable =
      is_two_sided && tag >= 0 && (flags & (sending | persistent)) == (sending | persistent);
  // MPI_Start costs what MPI_Isend does.
  if (is_restartable) flags |= immediate;
  int element_bytes = 0;
  if (request_watcher != nullptr && elements > 0) PMPI_Type_size(type, &element_bytes);
  note_request(request,
               {(flags & sending) != 0, sender, receiver, at(elements) * at(element_bytes),
                (flags & synchronous) != 0, (flags & buffered) != 0, !is_two_sided},
               is_restartable);
  if ((flags & sending) != 0) {
    if (is_shared_payload(buffer, type)) buffer = nullptr;
    for (const auto& listener : send_listeners)
      listener({sender, receiver, elements, type, comm, is_two_sided && tag < 0});
  }
  original(request, buffer, elements, type, sender, receiver, tag, comm, flags, operation);
}

}  // namespace mpitwin::simulator::seam

namespace seam = mpitwin::simulator::seam;

void xbt_os_threadtimer_start(xbt_os_timer_t timer) {
  seam::is_overridden = true;
  seam::return_listener();
  seam::has_entered_mpi.store(false, std::memory_order_relaxed);
  seam::start_timer(timer);
}
void xbt_os_threadtimer_stop(xbt_os_timer_t timer) {
  seam::stop_timer(timer);
  seam::has_entered_mpi.store(true, std::memory_order_relaxed);
}

void xbt_backtrace_display_current() {
  seam::assertion_listener();
  seam::simgrids_own(&xbt_backtrace_display_current, "xbt_backtrace_display_current")();
}

/// SMPI leaves the flag of a null request unset unless the status is wanted.
int PMPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  static const auto original = seam::simgrids_own(&PMPI_Test, "PMPI_Test");
  if (flag != nullptr) *flag = 1;
  return original(request, flag, status);
}

namespace simgrid::smpi {

int Request::waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  static const auto original =
      seam::simgrids_own(&waitall, "_ZN7simgrid4smpi7Request7waitallEiPPS1_P10MPI_Status");
  constexpr int long_list = 64;
  if (!seam::waits_in_order || count < long_list || statuses != MPI_STATUSES_IGNORE)
    return original(count, requests, statuses);
  for (MPI_Request& request : std::span(requests, static_cast<std::size_t>(count))) {
    if (request != MPI_REQUEST_NULL) wait(&request, MPI_STATUS_IGNORE);
  }
  return MPI_SUCCESS;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): SimGrid's names
int allreduce__rdb(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm);

/// SMPI divides by the count on 16 to 63 ranks.
int allreduce__ompi(const void* mine, void* total, int count, MPI_Datatype type, MPI_Op operation,
                    MPI_Comm comm) {
  static const auto original = seam::simgrids_own(
      &allreduce__ompi,
      "_ZN7simgrid4smpi15allreduce__ompiEPKvPviPNS0_8DatatypeEPNS0_2OpEPNS0_4CommE");
  return (count == 0 ? allreduce__rdb : original)(mine, total, count, type, operation, comm);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace simgrid::smpi
