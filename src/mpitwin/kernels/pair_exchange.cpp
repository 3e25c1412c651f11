#include "mpitwin/kernels/pair_exchange.hpp"

#include <algorithm>
#include <utility>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/diagnose/corruption.hpp"
#include "mpitwin/stats/order.hpp"

namespace mpitwin::kernels::pairs {
namespace {

/// Each end times from one arrival to the next, so one rally gives both of them `count` samples.
std::vector<double> half_round_trips(const measure::Context& context, measure::Channel& channel,
                                     bool serves, std::span<const std::byte> message, int untimed,
                                     int count) {
  const auto round_trip = [&] {
    channel.send(message);
    channel.receive();
  };
  std::vector<double> times(at(count));
  if (!serves) channel.receive();
  for (int i = 0; i < untimed; ++i) round_trip();
  double began = MPI_Wtime();
  for (double& time : times) {
    round_trip();
    const double now = MPI_Wtime();
    time = (now - std::exchange(began, now)) / 2;
    context.recorder.heartbeat();
  }
  if (serves) channel.send(message);
  return times;
}

}  // namespace

diagnose::Timing Samples::timing() const {
  return {static_cast<float>(stats::median(one_sided)),
          static_cast<float>(stats::quantile(one_sided, 0.99))};
}

Samples time_rally(const measure::Context& context, measure::Channel& channel, int peer,
                   std::span<const std::byte> message, const measure::Repetitions& repetitions) {
  channel.connect(peer);
  Samples samples;
  while (const int count = repetitions.rule.next_batch(samples.pairwise)) {
    // The first round trip includes the wait for whichever end came late.
    const bool is_cold = samples.pairwise.empty() && !comm::capabilities().simulated;
    const int untimed = is_cold ? std::max(repetitions.warm_up, 1) : 1;
    const std::vector<double> mine =
        half_round_trips(context, channel, context.rank() < peer, message, untimed, count);
    std::vector<double> theirs(mine.size());
    // The server's last message is still being timed, and must not have to share its link.
    const auto hear = [&] {
      MPI_Recv(theirs.data(), count, MPI_DOUBLE, peer, 0, context.comm(), MPI_STATUS_IGNORE);
    };
    if (context.rank() < peer) hear();
    MPI_Send(mine.data(), count, MPI_DOUBLE, peer, 0, context.comm());
    if (context.rank() > peer) hear();
    for (std::size_t i = 0; i < mine.size(); ++i) {
      samples.one_sided.insert(samples.one_sided.end(), {mine[i], theirs[i]});
      samples.pairwise.push_back((mine[i] + theirs[i]) / 2);
    }
  }
  return samples;
}

std::uint64_t count_wrong_bits(const measure::Context& context, measure::Channel& channel, int peer,
                               std::span<const std::byte> patterns) {
  // The last peer's bytes would hide any that fail to arrive, and no pattern has this one's runs.
  std::ranges::fill(channel.inbox(), std::byte{0x3c});
  channel.connect(peer);
  const bool serves = context.rank() < peer;
  if (serves) channel.send(patterns);
  channel.receive();
  const std::uint64_t wrong = diagnose::differing_bits(channel.inbox(), patterns);
  if (!serves) channel.send(patterns);
  return wrong;
}

}  // namespace mpitwin::kernels::pairs
