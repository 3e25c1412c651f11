#pragma once

#include <vector>

#include "mpitwin/plan/multicast/schedule.hpp"
#include "mpitwin/plan/playback/transit.hpp"

namespace mpitwin::plan::playback {

/// A multicast, chunk by chunk, as patterns::MulticastEngine runs it.
class ChunkScript {
 public:
  /// `schedules` has one for each rank. `stage` must outlive it.
  ChunkScript(const Stage& stage, std::vector<MulticastSchedule> schedules);

  /// The time from a common start until the last rank has finished.
  double play(Transit& transit) const;

 private:
  class Run;

  /// Each receive is a message, and they are numbered rank by rank.
  struct Part {
    MulticastSchedule schedule;
    int first_received = 0;
    /// The message of each of its sends.
    std::vector<int> sent;
  };
  struct Ends {
    int sender = 0;
    int receiver = 0;
    bool is_synchronous = false;
  };

  std::vector<Part> parts_;
  Cargo cargo_;
  std::vector<Ends> ends_;
};

}  // namespace mpitwin::plan::playback
