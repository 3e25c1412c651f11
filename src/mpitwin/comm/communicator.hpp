#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>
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

/// While it lives, failed calls on `comm` return instead of ending the job.
class ErrorsReturned {
 public:
  explicit ErrorsReturned(MPI_Comm comm) : comm_(comm) {
    MPI_Comm_get_errhandler(comm_, &usual_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  }
  ErrorsReturned(const ErrorsReturned&) = delete;
  ErrorsReturned& operator=(const ErrorsReturned&) = delete;
  ~ErrorsReturned() {
    MPI_Comm_set_errhandler(comm_, usual_);
    MPI_Errhandler_free(&usual_);
  }

  /// A communicator made meanwhile inherits the wrong handler.
  void restore_on(MPI_Comm other) const { MPI_Comm_set_errhandler(other, usual_); }

 private:
  MPI_Comm comm_;
  MPI_Errhandler usual_ = MPI_ERRHANDLER_NULL;
};

/// Memory that all ranks of a communicator may Put to and Get from, at byte offsets, for as long as
/// this object lives. Making and destroying it are collective.
class Window {
 public:
  /// Throws RunError if the library has no one-sided transport between these ranks.
  Window(std::span<std::byte> memory, MPI_Comm comm);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  MPI_Win get() const { return window_; }

 private:
  MPI_Win window_ = MPI_WIN_NULL;
};

}  // namespace mpitwin::comm
