// Times a piece of an application alone, and then while the other nodes run an incast.
#include <mpi.h>

#include <cstdio>
#include <numeric>
#include <vector>

#include "mpitwin/patterns/under_load.hpp"

using namespace mpitwin;

static double time_my_solver(MPI_Comm comm) {
  std::vector<double> residuals(1024);
  const double began = MPI_Wtime();
  for (int step = 0; step < 20; ++step) {
    MPI_Allreduce(MPI_IN_PLACE, residuals.data(), 1024, MPI_DOUBLE, MPI_SUM, comm);
  }
  return MPI_Wtime() - began;
}

static void compare(MPI_Comm comm) {
  // On a single machine, let each rank stand for a node.
  std::vector<int> nodes = patterns::nodes_of_ranks(comm);
  if (nodes.back() == 0) std::iota(nodes.begin(), nodes.end(), 0);

  const auto split = plan::congestion_split(nodes, {.congestor_groups = 1, .congestor_share = 0.5});
  const patterns::CongestionComms comms = patterns::split_for_congestion(split, comm);
  MPI_Comm mine = comms.group.comm.get();

  const double alone = comms.is_victim() ? time_my_solver(mine) : 0;
  MPI_Barrier(comm);
  double loaded = 0;
  patterns::run_under_load(comms, {{.pattern = patterns::CongestorPattern::incast}},
                           [&] { loaded = time_my_solver(mine); });
  if (comm::rank_in(comm) == comms.first_victim) std::printf("impact: %.2f\n", loaded / alone);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  compare(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
