// A ping-pong with nothing round it. For each size among its arguments, it prints the size and the
// median one-way time.
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 1; i < argc; ++i) {
    const int bytes = std::stoi(argv[i]);
    std::vector<char> buffer(static_cast<std::size_t>(bytes));
    std::vector<double> times(1001);
    for (double& time : times) {
      const double began = MPI_Wtime();
      if (rank == 0) MPI_Send(buffer.data(), bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
      MPI_Recv(buffer.data(), bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(buffer.data(), bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
      time = (MPI_Wtime() - began) / 2;
    }
    std::ranges::sort(times);
    if (rank == 0) std::printf("%d %.9g\n", bytes, times[times.size() / 2]);
  }
  MPI_Finalize();
  return 0;
}
