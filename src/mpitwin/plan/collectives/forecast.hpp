#pragma once

#include <vector>

#include "mpitwin/plan/collectives/library.hpp"

namespace mpitwin::plan::collectives {

/// The ranks' times in one call.
struct Forecast {
  double slowest = 0;
  double mean = 0;
};

/// Times the library's collectives of one job on a twin, without its noise or queues. It plays a
/// small call whole. Of a large one it plays some rounds, and some of a round's peers.
class Forecaster : public Library {
 public:
  /// `hosts` has the host of each rank. `platform` must outlive it.
  Forecaster(const twin::Twin& twin, const topology::Topology& platform,
             const std::vector<topology::HostId>& hosts);

  /// From a common start or, as in the loops of OSU and IMB, from each rank's exit of a barrier.
  Forecast time(twin::Collective collective, Bytes bytes, const twin::Decision& decision,
                bool after_barrier);

 private:
  playback::Stage stage_;
  std::vector<double> barrier_exits_;
};

}  // namespace mpitwin::plan::collectives
