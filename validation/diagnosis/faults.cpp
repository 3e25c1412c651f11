// Linked into the simulated rank program, this plants the faults that $RANK_FAULTS lists.
#include <mpi.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "mpitwin/base/random.hpp"
#include "mpitwin/comm/backend.hpp"
#include "rank_faults.hpp"

namespace {

using namespace mpitwin::validation;

const std::vector<RankFault>& rank_faults() {
  static const char* const text = std::getenv("RANK_FAULTS");
  static const std::vector<RankFault> all = read_rank_faults(text == nullptr ? "" : text);
  return all;
}

bool by_chance(double probability) {
  static mpitwin::Random random(1);  // simulated ranks take turns, so they can share it
  return random.uniform() < probability;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they differ by library
extern "C" int MPI_Send(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                        MPI_Comm comm) {
  int rank = 0;
  if (!rank_faults().empty()) PMPI_Comm_rank(comm, &rank);
  for (const RankFault& fault : rank_faults()) {
    if (fault.kind == "pair" && fault.joins(rank, peer))
      mpitwin::comm::pause(fault.delay + count * fault.delay_a_byte);
    if (fault.kind == "tail" && rank == fault.first && by_chance(delayed_share))
      mpitwin::comm::pause(2 * fault.delay);
    if (fault.kind == "bits" && rank == fault.first && type == MPI_BYTE && count < 65536 &&
        by_chance(damaged_share)) {
      std::string damaged(static_cast<const char*>(buffer), static_cast<std::size_t>(count));
      damaged[damaged.size() / 2] ^= 4;
      return PMPI_Send(damaged.data(), count, type, peer, tag, comm);
    }
  }
  return PMPI_Send(buffer, count, type, peer, tag, comm);
}
