#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "mpitwin/base/random.hpp"
#include "mpitwin/model/twin.hpp"

/// What a twin adds to a flow simulator, which shares bandwidth and knows nothing else.
namespace mpitwin::model {

/// A shaped link: while idle it saves up to `burst` bytes, which then pass at once.
class TokenBucket {
 public:
  /// How many of a message's bytes pass on saved tokens. Time must not run backwards.
  double take(double now, double bytes, double rate, double burst);

 private:
  double spent_ = 0;
  double last_ = 0;
};

/// What a message costs on shaped links that have saved their `burst`. A table is measured by
/// ping-pong, which at some sizes spends tokens faster than they come, and so times the wait for
/// them.
Cost rested_cost(const Level& level, double bytes, const RouteValues& route, double burst);

/// A message as it enters the network, after its sender's overhead.
struct Message {
  topology::HostId from = 0;
  topology::HostId to = 0;
  double bytes = 0;
  double now = 0;
  RouteValues route;
  /// The bytes that would pass on saved tokens if its links had been idle, but do not.
  double unsaved_bytes = 0;
  /// It cannot overtake earlier ones, as between two hosts that run one rank each.
  bool in_order = false;
};

/// First the message waits, then it shares its links for what would take `transfer` alone.
struct Passage {
  double wait = 0;
  double transfer = 0;
};

/// Times each message from its level's table, seeded noise, and the messages before it.
class Traffic {
 public:
  Traffic(int hosts, std::uint64_t seed, double burst = 0)
      : senders_(at(hosts)), random_(seed), burst_(burst) {}

  Passage admit(const Level& level, const Message& message);

 private:
  /// A host's latest message to one other.
  struct Latest {
    topology::HostId to = topology::none;
    bool awaits_answer = false;
    double bytes = 0;
    double noise = 1;
    /// When it arrives if it shares no link and noise does not delay it.
    double arrival = 0;
  };
  /// Only the last few receivers are remembered, which keeps memory linear in the hosts.
  struct Sender {
    std::array<Latest, 8> latest;
    std::size_t oldest = 0;

    /// The strata of the noise distribution that it has not yet drawn from in this round.
    std::vector<std::uint8_t> strata;
    double drawn_at = -1;
    double drawn = 0;
    /// When the last message that it left to its network card arrives.
    double backlog_end = 0;
    /// When its link has delivered all that was sent to it.
    double inflow_end = 0;

    Latest* find(topology::HostId to);
    Latest& find_or_add(topology::HostId to);
  };

  double draw(Sender& sender, double now);

  std::vector<Sender> senders_;
  Random random_;
  double burst_;
};

}  // namespace mpitwin::model
