#include "mpitwin/calibrate/reductions.hpp"

#include <gtest/gtest.h>

namespace mpitwin::calibrate {
namespace {

using topology::Props;

Props config_after(const std::string& backend, const Props& before = {}) {
  Calibration calibration;
  calibration.platform.config = before;
  choose_reductions({{"measured.json", {.provenance = {.backend = backend}}}}, calibration);
  return calibration.platform.config;
}

TEST(Reductions, AreARealLibrarysUnlessTheClusterWasSimulated) {
  for (const char* backend : {"mpi", "emu", "import"}) {
    EXPECT_EQ(config_after(backend),
              (Props{{"smpi/allreduce", "ompi"}, {"smpi/reduce", "binomial"}}));
  }
  EXPECT_EQ(config_after("sim"), Props{});
}

TEST(Reductions, TheTopologysOwnChoiceStands) {
  const Props selector{{"smpi/coll-selector", "impi"}};
  EXPECT_EQ(config_after("mpi", selector), selector);
  EXPECT_EQ(config_after("mpi", {{"smpi/allreduce", "lr"}}),
            (Props{{"smpi/allreduce", "lr"}, {"smpi/reduce", "binomial"}}));
}

}  // namespace
}  // namespace mpitwin::calibrate
