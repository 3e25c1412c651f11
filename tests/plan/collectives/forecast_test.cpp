#include "mpitwin/plan/collectives/forecast.hpp"

#include <gtest/gtest.h>

#include "mpitwin/topology/generate.hpp"

namespace mpitwin::plan::collectives {
namespace {

constexpr topology::LinkValues gigabyte_link{1e9, 1e-6};

Forecast forecast_on(const topology::Topology& platform, int nodes, int ranks_per_node,
                     twin::Collective collective, const twin::Decision& decision, Bytes bytes) {
  std::vector<topology::HostId> hosts(at(nodes * ranks_per_node));
  for (int rank = 0; rank < count_of(hosts); ++rank) hosts[at(rank)] = rank / ranks_per_node;
  return Forecaster({.node = twin::Node{.memory_bandwidth = 50e9}}, platform, hosts)
      .time(collective, bytes, decision, false);
}

TEST(Forecast, ATreeTakesAMessageForEachLevel) {
  const topology::Topology platform = topology::flat(8, {.link = gigabyte_link});
  const double message = 2e-6 + 1.0 * MiB / 1e9;
  const auto time = [&](twin::Stretch correction) {
    return forecast_on(platform, 8, 1, twin::Collective::broadcast,
                       {{twin::Algorithm::binomial}, correction}, MiB)
        .slowest;
  };
  EXPECT_NEAR(time({}) / message, 3, 1e-6);
  EXPECT_NEAR(time({5, 2}) / message, 6, 1e-6);
}

// These jobs are too large to be played whole.
TEST(Forecast, ALargeAlltoallFillsTheNarrowestLink) {
  const topology::Topology flat = topology::flat(16, {.link = gigabyte_link});
  const topology::Topology racks = topology::racks(2, 8, {.link = gigabyte_link}, gigabyte_link);
  for (const auto algorithm :
       {twin::Algorithm::pairwise, twin::Algorithm::throttled, twin::Algorithm::linear}) {
    const auto blocks = [algorithm](const topology::Topology& platform) {
      return forecast_on(platform, 16, 32, twin::Collective::alltoall, {{algorithm}}, MiB).slowest *
             1e9 / MiB;
    };
    EXPECT_NEAR(blocks(flat) / (32 * 480), 1, 0.05) << describe(twin::Choice{algorithm});
    EXPECT_NEAR(blocks(racks) / (256 * 256), 1, 0.05) << describe(twin::Choice{algorithm});
  }
}

TEST(Forecast, ALargeRingOnOneNodeFillsItsMemory) {
  const Forecast ring = forecast_on(topology::flat(2), 1, 512, twin::Collective::allgather,
                                    {{twin::Algorithm::ring}}, MiB);
  EXPECT_NEAR(ring.slowest / (512.0 * 511 * MiB / 50e9), 1, 0.01);
}

}  // namespace
}  // namespace mpitwin::plan::collectives
