#include "mpitwin/kernels/pair_latency/exchange.hpp"

#include <algorithm>
#include <utility>

#include "mpitwin/analysis/diagnose/survey/bit_check.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::kernels::pair_latency {
namespace {

std::unique_ptr<harness::Channel> open_channel(const harness::Context& context, const Study& study,
                                               Bytes bytes, bool folded) {
  if (study.transport == "shmem") return harness::shmem_channel(context.world, bytes);
  return harness::mpi_channel(context.world, bytes, folded);
}

}  // namespace

diagnose::Timing Samples::timing() const {
  return {static_cast<float>(stats::median(one_sided)),
          static_cast<float>(stats::quantile(one_sided, 0.99))};
}

// Simulated ranks share the buffers of timed messages: copying them would be most of the work.
Rallies::Rallies(const harness::Context& context, const Study& study)
    : context_(context), study_(study), outbox_(study.sizes.back(), context.job.is_simulated) {
  outbox_.fill(context.job.seed);
  for (const Bytes bytes : study.sizes)
    channels_.push_back(open_channel(context, study, bytes, context.job.is_simulated));
}

Samples Rallies::with(int peer, std::size_t size, const Repetitions& repetitions) {
  channels_[size]->connect(peer);
  Samples samples;
  const auto rally = [&](const harness::Batch& batch, std::vector<double>& pairwise) {
    // The first round trip includes the wait for whichever end came late.
    const std::vector<double> mine =
        half_round_trips(peer, size, std::max(batch.warm_up, 1), batch.count);
    const std::vector<double> theirs = trade_times(peer, mine);
    double elapsed = 0;  // from the samples, so that both ends stop together
    for (std::size_t i = 0; i < mine.size(); ++i) {
      samples.one_sided.insert(samples.one_sided.end(), {mine[i], theirs[i]});
      pairwise.push_back((mine[i] + theirs[i]) / 2);
      elapsed += mine[i] + theirs[i];
    }
    return elapsed;
  };
  samples.pairwise = harness::repeat(repetitions, rally);
  return samples;
}

// Each end times from one arrival to the next, so one rally gives both of them `count` samples.
std::vector<double> Rallies::half_round_trips(int peer, std::size_t size, int untimed, int count) {
  harness::Channel& channel = *channels_[size];
  const auto message = outbox_.bytes().first(study_.sizes[size]);
  const auto round_trip = [&] {
    channel.send(message);
    channel.receive();
  };
  const bool serves = context_.rank() < peer;
  std::vector<double> times(at(count));
  if (!serves) channel.receive();
  for (int i = 0; i < untimed; ++i) round_trip();
  double began = MPI_Wtime();
  for (double& time : times) {
    round_trip();
    const double now = MPI_Wtime();
    time = (now - std::exchange(began, now)) / 2;
    context_.recorder.heartbeat();
  }
  if (serves) channel.send(message);
  return times;
}

// The server listens first: its last message is still being timed, and must not share its link.
std::vector<double> Rallies::trade_times(int peer, const std::vector<double>& mine) const {
  const int count = count_of(mine);
  std::vector<double> theirs(mine.size());
  const auto listen = [&] {
    MPI_Recv(theirs.data(), count, MPI_DOUBLE, peer, 0, context_.comm(), MPI_STATUS_IGNORE);
  };
  const bool serves = context_.rank() < peer;
  if (serves) listen();
  MPI_Send(mine.data(), count, MPI_DOUBLE, peer, 0, context_.comm());
  if (!serves) listen();
  return theirs;
}

BitCheck::BitCheck(const harness::Context& context, const Study& study)
    : context_(context),
      study_(study),
      channel_(open_channel(context, study, study.patterns.size(), false)) {}

std::uint64_t BitCheck::with(int peer) {
  // The last peer's bytes would hide any that fail to arrive, and no pattern has this one's runs.
  std::ranges::fill(channel_->inbox(), std::byte{0x3c});
  channel_->connect(peer);
  const bool serves = context_.rank() < peer;
  if (serves) channel_->send(study_.patterns);
  channel_->receive();
  const std::uint64_t wrong = diagnose::differing_bits(channel_->inbox(), study_.patterns);
  if (!serves) channel_->send(study_.patterns);
  return wrong;
}

}  // namespace mpitwin::kernels::pair_latency
