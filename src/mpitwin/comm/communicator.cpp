#include "mpitwin/comm/communicator.hpp"

#include <fmt/core.h>

#include <array>
#include <exception>

#include "mpitwin/base/error.hpp"

namespace mpitwin::comm {

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name.data();
}

void check(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> reason{};
  int length = 0;
  MPI_Error_string(code, reason.data(), &length);
  throw RunError(fmt::format("{} failed: {}", call, reason.data()));
}

OwnedComm::~OwnedComm() {
  if (comm_ == MPI_COMM_NULL) return;
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_free(&comm_);
}

OwnedComm OwnedComm::duplicate(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  check(MPI_Comm_dup(comm, &copy), "MPI_Comm_dup");
  return OwnedComm(copy);
}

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
