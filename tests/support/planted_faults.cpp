// Linked into a rank program, this breaks rank 1's broadcasts in the way that $PLANTED_FAULT names.
#include <mpi.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string_view>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they differ by library
extern "C" int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  const int code = PMPI_Bcast(buffer, count, type, root, comm);
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  const char* const planted = std::getenv("PLANTED_FAULT");
  const std::string_view fault = rank == 1 && planted != nullptr ? planted : "";
  if (fault == "corrupt") static_cast<char*>(buffer)[count / 2] ^= 1;
  if (fault == "crash") std::raise(SIGSEGV);
  for (int found = 0; fault == "poll";) PMPI_Iprobe(0, 999, comm, &found, MPI_STATUS_IGNORE);
  if (fault == "wait") PMPI_Recv(nullptr, 0, MPI_BYTE, 0, 999, comm, MPI_STATUS_IGNORE);
  return code;
}

// "corrupt_receive" flips one bit of every long message that rank 1 receives.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Recv(void* buffer, int count, MPI_Datatype type, int source, int tag,
                        MPI_Comm comm, MPI_Status* status) {
  const int code = PMPI_Recv(buffer, count, type, source, tag, comm, status);
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  const char* const planted = std::getenv("PLANTED_FAULT");
  if (rank == 1 && count > 500 && planted != nullptr &&
      planted == std::string_view("corrupt_receive")) {
    static_cast<char*>(buffer)[count / 2] ^= 1;
  }
  return code;
}

// "linger" never comes back from the end.
extern "C" int MPI_Finalize() {
  const char* const planted = std::getenv("PLANTED_FAULT");
  while (planted != nullptr && planted == std::string_view("linger")) pause();
  return PMPI_Finalize();
}
