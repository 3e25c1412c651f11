#include "mpitwin/comm/clock.hpp"

#include <gtest/gtest.h>

#include <chrono>

#include "mpitwin/comm/communicator.hpp"

namespace {

double machine_time() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

/// Plants a clock that is 1000 s ahead for each rank.
extern "C" double MPI_Wtime() {
  return machine_time() + 1000 * mpitwin::comm::rank_in(MPI_COMM_WORLD);
}

namespace mpitwin::comm {
namespace {

TEST(Clock, EveryRankReadsTheLeadersTime) {
  Clock clock;
  clock.synchronise(Team(MPI_COMM_WORLD));
  EXPECT_NEAR(clock.now(), machine_time(), 0.5);
}

}  // namespace
}  // namespace mpitwin::comm
