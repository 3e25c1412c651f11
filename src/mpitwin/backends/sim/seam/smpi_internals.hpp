#pragma once

#include <dlfcn.h>
#include <smpi/smpi.h>

namespace mpitwin::simulator::seam {

/// SimGrid's definition of a function that we define too.
template <class Function>
Function simgrids_own(Function /*ours*/, const char* symbol) {
  return reinterpret_cast<Function>(dlsym(RTLD_NEXT, symbol));
}

/// Whether a message from `buffer` needs no bytes, as all ranks share that memory.
bool is_shared_payload(const void* buffer, MPI_Datatype type);

}  // namespace mpitwin::simulator::seam

// What mpitwin-sim uses of SMPI beyond its installed headers. The library exports all of these.
// NOLINTBEGIN(readability-identifier-naming): SimGrid's names
namespace simgrid::smpi {

class Request {
 public:
  static MPI_Request send_init(const void* data, int count, MPI_Datatype type, int to, int tag,
                               MPI_Comm comm);
  static MPI_Request isend_init(const void* data, int count, MPI_Datatype type, int to, int tag,
                                MPI_Comm comm);
  static MPI_Request irecv_init(void* data, int count, MPI_Datatype type, int from, int tag,
                                MPI_Comm comm);
  static MPI_Request irecv(void* data, int count, MPI_Datatype type, int from, int tag,
                           MPI_Comm comm);
  static void startall(int count, MPI_Request* requests);
  static int wait(MPI_Request* request, MPI_Status* status);
  static int waitall(int count, MPI_Request* requests, MPI_Status* statuses);
  static void unref(MPI_Request* request);
};

class Group {
 public:
  aid_t actor(int rank) const;
  int rank(aid_t process) const;
};

class Comm {
 public:
  MPI_Group group();
  /// The same on every rank; MPI_UNDEFINED while the ranks agree on it.
  int id() const;
  int rank() const;
  int size() const;
};

class Datatype {
 public:
  static int copy(const void* from, int from_count, MPI_Datatype from_type, void* to, int to_count,
                  MPI_Datatype to_type);
  void ref();
  static void unref(MPI_Datatype type);
};

class Op {
 public:
  void apply(const void* left, void* right_and_outcome, const int* count, MPI_Datatype type) const;
  void ref();
  static void unref(MPI_Op* operation);
};

/// The algorithms in use, which SMPI sets from its options.
namespace colls {
extern int (*barrier)(MPI_Comm);
extern int (*bcast)(void*, int, MPI_Datatype, int, MPI_Comm);
extern int (*reduce)(const void*, void*, int, MPI_Datatype, MPI_Op, int, MPI_Comm);
extern int (*allreduce)(const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm);
extern int (*allgather)(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, MPI_Comm);
extern int (*allgatherv)(const void*, int, MPI_Datatype, void*, const int*, const int*,
                         MPI_Datatype, MPI_Comm);
extern int (*alltoall)(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, MPI_Comm);
extern int (*reduce_scatter)(const void*, void*, const int*, MPI_Datatype, MPI_Op, MPI_Comm);
extern int (*gather)(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, int, MPI_Comm);
extern int (*scatter)(const void*, int, MPI_Datatype, void*, int, MPI_Datatype, int, MPI_Comm);
}  // namespace colls

}  // namespace simgrid::smpi
// NOLINTEND(readability-identifier-naming)
