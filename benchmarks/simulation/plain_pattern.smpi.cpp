// The baseline: one repetition of a pattern at 1 KiB, as a plain MPI program.
// usage: plain_pattern (linear_alltoall | alltoall | dissemination)
#include <mpi.h>

#include <cstdio>
#include <string_view>
#include <vector>

namespace {

constexpr int bytes = 1024;

std::vector<char> blocks(int count) {
  return std::vector<char>(static_cast<std::size_t>(count) * bytes);
}

void disseminate(int rank, int ranks) {
  std::vector<char> out = blocks(1);
  std::vector<char> in = blocks(1);
  for (int distance = 1; distance < ranks; distance *= 2) {
    MPI_Sendrecv(out.data(), bytes, MPI_BYTE, (rank + distance) % ranks, 0, in.data(), bytes,
                 MPI_BYTE, (rank - distance + ranks) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

void exchange(int rank, int ranks, bool by_library) {
  std::vector<char> out = blocks(ranks);
  std::vector<char> in = blocks(ranks);
  if (by_library) {
    MPI_Alltoall(out.data(), bytes, MPI_BYTE, in.data(), bytes, MPI_BYTE, MPI_COMM_WORLD);
    return;
  }
  std::vector<MPI_Request> requests;
  for (int distance = 1; distance < ranks; ++distance) {
    MPI_Irecv(in.data() + distance * bytes, bytes, MPI_BYTE, (rank - distance + ranks) % ranks, 0,
              MPI_COMM_WORLD, &requests.emplace_back());
  }
  for (int distance = 1; distance < ranks; ++distance) {
    MPI_Isend(out.data() + distance * bytes, bytes, MPI_BYTE, (rank + distance) % ranks, 0,
              MPI_COMM_WORLD, &requests.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::string_view pattern = argc > 1 ? argv[1] : "";
  if (pattern == "dissemination") {
    disseminate(rank, ranks);
  } else {
    exchange(rank, ranks, pattern == "alltoall");
  }
  if (rank == 0) std::printf("finished at %.9g s\n", MPI_Wtime());
  MPI_Finalize();
  return 0;
}
