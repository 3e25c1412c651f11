#pragma once

#include <mpi.h>

namespace mpitwin::comm {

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

}  // namespace mpitwin::comm
