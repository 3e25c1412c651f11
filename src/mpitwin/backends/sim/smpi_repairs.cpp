#include "mpitwin/backends/sim/smpi_repairs.hpp"

#include <dlfcn.h>

#include <span>

#include "mpitwin/backends/sim/smpi_internals.hpp"

namespace mpitwin::simulator {
namespace {

bool waits_in_order = false;

}  // namespace

void wait_for_requests_in_order() { waits_in_order = true; }

}  // namespace mpitwin::simulator

// The dynamic linker prefers our definitions to SimGrid's own.
namespace simgrid::smpi {

int Request::waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  constexpr int long_list = 64;
  if (!mpitwin::simulator::waits_in_order || count < long_list || statuses != MPI_STATUSES_IGNORE) {
    static const auto original = reinterpret_cast<decltype(&waitall)>(
        dlsym(RTLD_NEXT, "_ZN7simgrid4smpi7Request7waitallEiPPS1_P10MPI_Status"));
    return original(count, requests, statuses);
  }
  for (MPI_Request& request : std::span(requests, static_cast<std::size_t>(count))) {
    if (request != MPI_REQUEST_NULL) wait(&request, MPI_STATUS_IGNORE);
  }
  return MPI_SUCCESS;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): SimGrid's names
using Allreduce = int(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm);
Allreduce allreduce__rdb;

/// SMPI 3.32 divides by the count on 16 to 63 ranks.
int allreduce__ompi(const void* mine, void* total, int count, MPI_Datatype type, MPI_Op operation,
                    MPI_Comm comm) {
  static const auto original = reinterpret_cast<Allreduce*>(dlsym(
      RTLD_NEXT, "_ZN7simgrid4smpi15allreduce__ompiEPKvPviPNS0_8DatatypeEPNS0_2OpEPNS0_4CommE"));
  return (count == 0 ? allreduce__rdb : original)(mine, total, count, type, operation, comm);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace simgrid::smpi
