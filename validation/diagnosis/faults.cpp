// Linked into the simulated rank program, this plants the faults that no platform file can express.
// $RANK_FAULTS holds five words for each: its kind, two ranks, and the delay of a message and a
// byte.
#include <mpi.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "mpitwin/base/random.hpp"
#include "mpitwin/comm/backend.hpp"

namespace {

struct RankFault {
  std::string kind;
  int first = 0;
  int second = 0;
  double delay = 0;
  double delay_a_byte = 0;
};

const std::vector<RankFault>& rank_faults() {
  static const std::vector<RankFault> all = [] {
    const char* const text = std::getenv("RANK_FAULTS");
    std::istringstream words(text == nullptr ? "" : text);
    std::vector<RankFault> read;
    for (RankFault next;
         words >> next.kind >> next.first >> next.second >> next.delay >> next.delay_a_byte;)
      read.push_back(next);
    return read;
  }();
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
    const bool joins_them = (rank == fault.first && peer == fault.second) ||
                            (rank == fault.second && peer == fault.first);
    if (fault.kind == "pair" && joins_them)
      mpitwin::comm::pause(fault.delay + count * fault.delay_a_byte);
    if (fault.kind == "tail" && rank == fault.first && by_chance(0.15))
      mpitwin::comm::pause(2 * fault.delay);
    if (fault.kind == "bits" && rank == fault.first && type == MPI_BYTE && count < 65536 &&
        by_chance(0.3)) {
      std::string damaged(static_cast<const char*>(buffer), static_cast<std::size_t>(count));
      damaged[damaged.size() / 2] ^= 4;
      return PMPI_Send(damaged.data(), count, type, peer, tag, comm);
    }
  }
  return PMPI_Send(buffer, count, type, peer, tag, comm);
}
