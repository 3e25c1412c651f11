#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>

#include "mpitwin/patterns/multicast.hpp"
#include "mpitwin/patterns/multicast_engine.hpp"
#include "mpitwin/plan/multicast/announcement.hpp"
#include "mpitwin/plan/multicast/network.hpp"

namespace mpitwin::patterns {

/// Multicasts that their destinations do not expect. An announcement runs ahead of the chunks, and
/// each destination starts its part in the order of the source's numbers.
class MulticastMail {
 public:
  /// Begins to listen. `engine` keeps a reference to this object.
  MulticastMail(MulticastEngine& engine, plan::MulticastNetwork network, int rank, int ranks);
  MulticastMail(const MulticastMail&) = delete;
  MulticastMail& operator=(const MulticastMail&) = delete;

  /// `schedule` is this rank's, as the root of `group`.
  MulticastTransfer& send(std::span<const std::byte> bytes, const plan::MulticastGroup& group,
                          const plan::MulticastShape& shape, SharedSchedule schedule);
  /// The next message from `source` if it is complete; from any source, the earliest such.
  std::optional<MulticastMessage> take(int source);

 private:
  struct Incoming {
    MulticastMessage message;
    MulticastTransfer* transfer = nullptr;
    std::uint64_t arrival = 0;
  };
  struct Source {
    std::uint64_t started = 0;
    /// Announcements take different paths, and so can overtake each other.
    std::map<std::uint64_t, plan::MulticastAnnouncement> early;
    std::deque<Incoming> incoming;
  };

  void hear(plan::MulticastAnnouncement announcement);
  void join(const plan::MulticastAnnouncement& announcement, Source& source);

  MulticastEngine& engine_;
  plan::MulticastNetwork network_;
  int rank_;
  std::map<int, std::uint64_t> sent_to_;
  std::map<int, Source> sources_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace mpitwin::patterns
