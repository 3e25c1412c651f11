#include "mpitwin/simulator/waitall.hpp"

#include <dlfcn.h>
#include <smpi/smpi.h>

#include <span>

namespace mpitwin::simulator {
namespace {

bool waits_in_order = false;

}  // namespace

void wait_for_requests_in_order() { waits_in_order = true; }

}  // namespace mpitwin::simulator

namespace simgrid::smpi {

// SimGrid does not install this class's header. The dynamic linker prefers our `waitall` to its
// own.
class Request {
 public:
  static int wait(MPI_Request* request, MPI_Status* status);
  static int waitall(int count, MPI_Request* requests, MPI_Status* statuses);
};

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

}  // namespace simgrid::smpi
