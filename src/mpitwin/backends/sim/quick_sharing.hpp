#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/plan/playback/carrier.hpp"

namespace mpitwin::simulator {

/// SimGrid shares out all links that hang together whenever one flow on them starts or ends, which
/// among hundreds of ranks is nearly all its time. For a kernel that asks for it, messages between
/// ranks are held in SimGrid while the playback's Carrier times them.
class QuickSharing {
 public:
  explicit QuickSharing(const std::optional<twin::QueueLimits>& queues) : queues_(queues) {}

  /// Takes over the flow that SimGrid is creating, if the kernel wants that and the flow shares a
  /// link. It then returns the latency factor that holds the flow.
  std::optional<double> take(const seam::Links& links, const twin::Message& message,
                             const twin::Passage& passage);

 private:
  void catch_up();

  std::optional<twin::QueueLimits> queues_;
  std::unordered_map<const simgrid::s4u::Link*, int> lane_of_link_;
  std::vector<double> lane_bandwidths_;
  /// Made for the first flow.
  std::optional<plan::playback::Carrier> carrier_;
  seam::Alarm alarm_{[this] { catch_up(); }};
  /// By the ids that the carrier knows.
  std::vector<seam::Flow> held_;
  std::vector<int> idle_ids_;

  /// Kept to save allocations.
  std::vector<int> lanes_;
  std::vector<int> arrived_;
};

}  // namespace mpitwin::simulator
