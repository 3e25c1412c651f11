#pragma once

#include <vector>

#include "mpitwin/plan/collectives/algorithms.hpp"
#include "mpitwin/plan/collectives/playback.hpp"

namespace mpitwin::plan::collectives {

/// The ranks' times in one call.
struct Forecast {
  double slowest = 0;
  double mean = 0;
};

/// Times the library's collectives of one job on a twin, without its noise or queues. It plays a
/// small call whole. Of a large one it plays some rounds, and some of a round's peers.
class Forecaster {
 public:
  /// `hosts` has the host of each rank. `platform` must outlive it.
  Forecaster(const twin::Twin& twin, const topology::Topology& platform,
             const std::vector<topology::HostId>& hosts);

  /// False if the platform's options give SimGrid a say in the times.
  static bool can_follow(const topology::Topology& platform);

  twin::Demand demand(Bytes bytes) const {
    return {by_node_.size(), bytes, by_node_.size_of(by_node_.fullest_node())};
  }
  int nodes() const { return by_node_.nodes(); }

  /// What runs if the library wants that.
  twin::Choice suited(twin::Collective collective, Bytes bytes, const twin::Choice& wanted) const;

  /// From a common start or, as in the loops of OSU and IMB, from each rank's exit of a barrier.
  Forecast time(twin::Collective collective, Bytes bytes, const twin::Decision& decision,
                bool after_barrier);

 private:
  Call call_for(twin::Collective collective, Bytes bytes, bool by_node) const;
  /// By rank, as `starts` is.
  std::vector<double> finishes(twin::Collective collective, Bytes bytes,
                               const twin::Decision& decision, const std::vector<double>& starts);

  std::vector<topology::HostId> hosts_;
  Seating by_node_;
  Stage stage_;
  twin::Network rested_;
  SharedFlows flows_;
  /// Only what chooses algorithms.
  twin::Twin library_;
  std::vector<double> barrier_exits_;
};

}  // namespace mpitwin::plan::collectives
