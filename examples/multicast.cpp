// Rank 0 multicasts to the odd ranks; then the last rank sends everyone a message of its own size.
#include "mpitwin/patterns/multicast.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  {
    mpitwin::patterns::Multicaster caster(MPI_COMM_WORLD);  // or (comm, "twin.xml")
    std::vector<int> odd;
    for (int member = 1; member < ranks; member += 2) odd.push_back(member);
    std::vector<double> field(100'000, rank == 0 ? 1.5 : 0.0);
    if (rank == 0 || rank % 2 == 1) {
      caster.multicast(std::as_writable_bytes(std::span(field)), 0, {.members = odd});
      if (field.back() != 1.5) MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (rank == ranks - 1) caster.send(std::as_bytes(std::span("done")));
    if (rank != ranks - 1 && caster.receive().bytes.size() != 5) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
