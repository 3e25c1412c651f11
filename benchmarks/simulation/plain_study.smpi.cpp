// The baseline: the study as a plain MPI program. With an argument, repetitions start at whole
// multiples of 100 s and not after a barrier, which gives the times that mpitwin should report.
#include <mpi.h>
#include <simgrid/actor.h>

#include <cmath>
#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto sleep_to_next_start = [] {
    sg_actor_sleep_for(100 - std::fmod(MPI_Wtime() + 1e-6, 100) + 1e-6);
  };
  const bool aligned = argc > 1;

  for (const int bytes : {8, 256 * 1024}) {
    const int count = bytes / static_cast<int>(sizeof(unsigned));
    std::vector<unsigned> mine(static_cast<std::size_t>(count), 1);
    std::vector<unsigned> total(mine.size());
    for (const bool broadcasts : {true, false}) {
      double slowest = 0;
      for (int repetition = 0; repetition < 3; ++repetition) {
        if (aligned) sleep_to_next_start();
        if (!aligned) MPI_Barrier(MPI_COMM_WORLD);
        const double began = MPI_Wtime();
        if (broadcasts) {
          MPI_Bcast(mine.data(), bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
        } else {
          MPI_Allreduce(mine.data(), total.data(), count, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
        }
        const double took = MPI_Wtime() - began;
        if (aligned) sleep_to_next_start();
        MPI_Reduce(&took, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
      }
      if (rank == 0)
        std::printf("%s %d %.9g\n", broadcasts ? "broadcast" : "allreduce", bytes, slowest);
    }
  }
  MPI_Finalize();
  return 0;
}
