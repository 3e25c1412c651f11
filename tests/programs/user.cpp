// Sends 1,000,000 bytes once, counting on a global that each rank must have to itself.
#include <mpi.h>

#include <vector>

namespace {
int visitors = 0;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, &provided);
  ++visitors;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<char> message(1000000);
  const int count = static_cast<int>(message.size());
  if (rank == 0) MPI_Send(message.data(), count, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(message.data(), count, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return visitors == 1 ? 0 : 1;
}
