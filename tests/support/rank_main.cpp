// The main function of tests that run on every rank: it gathers the failures of all of them.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <mpi.h>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/comm/team.hpp"

namespace {

class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override { test_ = test.name(); }
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (!part.failed()) return;
    fmt::print(stderr, "rank {}: {}: {}:{}: {}\n", mpitwin::comm::rank_in(MPI_COMM_WORLD), test_,
               part.file_name() != nullptr ? part.file_name() : "", part.line_number(),
               part.message());
  }

  std::string test_;
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  mpitwin::comm::after_init();
  testing::InitGoogleTest(&argc, argv);
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new FailurePrinter);

  const mpitwin::comm::Team world(MPI_COMM_WORLD);
  const bool passed_here = RUN_ALL_TESTS() == 0;
  const int tests = testing::UnitTest::GetInstance()->test_to_run_count();
  const bool passed = world.all(passed_here && tests > 0);
  if (passed && world.leads()) fmt::print("all ranks passed {} tests\n", tests);
  mpitwin::comm::before_finalize();
  MPI_Finalize();
  return passed ? 0 : 1;
}
