#include "mpitwin/comm/window.hpp"

#include <exception>

#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/comm/errors_returned.hpp"

namespace mpitwin::comm {

Window::Window(std::span<std::byte> memory, MPI_Comm comm) {
  const ErrorsReturned errors(comm);
  check(MPI_Win_create(memory.data(), static_cast<MPI_Aint>(memory.size()), 1, MPI_INFO_NULL, comm,
                       &window_),
        "MPI_Win_create (Open MPI over TCP needs OMPI_MCA_osc=pt2pt)");
  MPI_Win_lock_all(0, window_);
}

Window::~Window() {
  // The other ranks know nothing of this one's exception, and would never join in.
  if (std::uncaught_exceptions() > 0) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

}  // namespace mpitwin::comm
