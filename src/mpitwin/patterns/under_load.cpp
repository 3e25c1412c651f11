#include "mpitwin/patterns/under_load.hpp"

#include <exception>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/backend.hpp"

namespace mpitwin::patterns {
namespace {

// Plain messages to and from the first victim. A non-blocking barrier would do on real MPI, but
// SMPI's lets ranks leave before all have entered.
constexpr int full_load_tag = 1;
constexpr int end_load_tag = 2;

Throughput congest_until_told(const CongestionComms& comms, const CongestorOptions& options) {
  MPI_Request told = MPI_REQUEST_NULL;
  MPI_Request announced = MPI_REQUEST_NULL;
  MPI_Irecv(nullptr, 0, MPI_BYTE, comms.first_victim, end_load_tag, comms.all.get(), &told);
  const auto announce = [&] {
    MPI_Isend(nullptr, 0, MPI_BYTE, comms.first_victim, full_load_tag, comms.all.get(), &announced);
  };
  const auto is_told = [&told] {
    int arrived = 0;
    MPI_Test(&told, &arrived, MPI_STATUS_IGNORE);
    return arrived != 0;
  };
  const Throughput moved = congest(options, {announce, is_told}, comms.slice.comm.get());
  comm::wait_quietly(announced);
  comm::wait_quietly(told);
  return moved;
}

/// Returns the congestors' ranks.
std::vector<int> await_full_load(const CongestionComms& comms) {
  std::vector<int> ranks(
      at(comm::size_of(comms.all.get()) - comm::size_of(comms.group.comm.get())));
  for (int& rank : ranks) {
    MPI_Status status;
    MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, full_load_tag, comms.all.get(), &status);
    rank = status.MPI_SOURCE;
  }
  return ranks;
}

void work_under_load(const CongestionComms& comms, const std::function<void()>& work) {
  const bool leads = comm::rank_in(comms.all.get()) == comms.first_victim;
  const std::vector<int> congestors = leads ? await_full_load(comms) : std::vector<int>{};
  MPI_Barrier(comms.group.comm.get());
  std::exception_ptr failure;
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  MPI_Barrier(comms.group.comm.get());
  for (const int rank : congestors)
    MPI_Send(nullptr, 0, MPI_BYTE, rank, end_load_tag, comms.all.get());
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

Throughput run_under_load(const CongestionComms& comms,
                          const std::vector<CongestorOptions>& congestors,
                          const std::function<void()>& work) {
  if (comms.first_victim == MPI_PROC_NULL) throw InputError("the split has no victim");
  if (!comms.is_victim()) return congest_until_told(comms, congestors.at(at(comms.group.index)));
  work_under_load(comms, work);
  return {};
}

}  // namespace mpitwin::patterns
