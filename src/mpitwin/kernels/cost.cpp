#include "mpitwin/kernels/cost.hpp"

#include "mpitwin/base/index.hpp"
#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels {

Cost cost_of_playing(int ranks, double messages, double at_once) {
  constexpr double bytes_a_message = 300;
  constexpr Bytes bytes_a_rank = 2 * KiB;
  return {messages * Cost::seconds_a_played_message,
          static_cast<Bytes>(at_once * bytes_a_message) + at(ranks) * bytes_a_rank};
}

Cost Prepared::cost_on_ranks(int ranks) const {
  constexpr Bytes bytes_a_rank = 64 * KiB;
  constexpr Bytes bytes_a_message = 2 * KiB;
  // SMPI keeps a copy of every eager message that is sent from a rank's own buffers.
  const Bytes buffers = should_fold(ranks, payload_bytes) ? 0 : 2 * payload_bytes;
  double sent = messages;
  for (const Work& each : work)
    sent += messages > 0 ? 0 : each.messages * each.series * each.repetitions.rule.minimum;
  return {sent * Cost::seconds_a_message,
          at(ranks) * (buffers + bytes_a_rank + at(messages_in_flight) * bytes_a_message)};
}

bool should_fold(int ranks, Bytes payload_bytes) { return payload_bytes > 256 * MiB / at(ranks); }

}  // namespace mpitwin::kernels
