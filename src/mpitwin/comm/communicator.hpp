#pragma once

#include <mpi.h>

#include <string>
#include <utility>

namespace mpitwin::comm {

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);
std::string host_name();

/// Throws RunError, with MPI's own words, unless `code` is MPI_SUCCESS.
void check(int code, const char* call);

/// A communicator that is freed with its owner. A borrowed one is a plain `MPI_Comm`.
class OwnedComm {
 public:
  OwnedComm() = default;
  explicit OwnedComm(MPI_Comm adopted) : comm_(adopted) {}
  OwnedComm(OwnedComm&& other) noexcept : comm_(other.release()) {}
  OwnedComm& operator=(OwnedComm other) noexcept {
    std::swap(comm_, other.comm_);
    return *this;
  }
  ~OwnedComm();

  /// Collective over `comm`.
  static OwnedComm duplicate(MPI_Comm comm);

  MPI_Comm get() const { return comm_; }
  MPI_Comm release() { return std::exchange(comm_, MPI_COMM_NULL); }
  explicit operator bool() const { return comm_ != MPI_COMM_NULL; }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace mpitwin::comm
