#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>

namespace mpitwin::comm {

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
