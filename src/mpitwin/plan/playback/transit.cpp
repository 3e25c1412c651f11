#include "mpitwin/plan/playback/transit.hpp"

#include <algorithm>
#include <utility>

namespace mpitwin::plan::playback {
namespace {

/// Small playbacks can afford to be all but exact.
double laxity_for(int messages, bool is_rough) {
  return is_rough ? Carrier::most_laxity : std::clamp(messages * 1e-7, 1e-3, Carrier::most_laxity);
}

}  // namespace

Transit::Transit(const Stage& stage)
    : stage_(stage), network_(stage.calm), carrier_(stage.lane_bandwidths, std::nullopt) {}

Transit::Transit(const Stage& stage, std::uint64_t seed, Heartbeat heartbeat)
    : stage_(stage),
      network_(stage.twin, *stage.platform, seed),
      has_noise_(twin::has_noise(stage.twin)),
      is_rough_(has_noise_),
      heartbeat_(std::move(heartbeat)),
      carrier_(stage.lane_bandwidths, stage.twin.queues) {}

void Transit::run(const Cargo& cargo, const std::vector<double>& delays, Cast& cast) {
  cargo_ = &cargo;
  states_.assign(at(cargo.size()), State::unposted);
  carrier_.prepare(laxity_for(cargo.size(), is_rough_));
  for (int rank = 0; rank < count_of(delays); ++rank) carrier_.wake(rank, now_ + delays[at(rank)]);
  std::vector<int> woken;
  std::vector<int> arrived;
  while (!carrier_.is_idle()) {
    const double now = carrier_.step(woken, arrived);
    // The last events may have been overtaken long before, and must not move the clock.
    if (!woken.empty() || !arrived.empty()) now_ = now;
    for (const int rank : woken) cast.resume(rank);
    for (const int message : arrived) {
      states_[at(message)] = State::arrived;
      cast.arrive(message);
    }
    carrier_.share(now);
  }
  if (heartbeat_) heartbeat_(std::exchange(untold_, 0));
}

void Transit::post_send(int message, bool is_synchronous) {
  const bool is_eager = !is_synchronous && (*cargo_)[message].bytes < stage_.eager_limit;
  if (is_eager || states_[at(message)] == State::expected) return leave(message);
  states_[at(message)] = State::offered;
}

void Transit::post_receive(int message) {
  State& state = states_[at(message)];
  if (state == State::offered) return leave(message);
  if (state == State::unposted) state = State::expected;
}

double Transit::overhead(double twin::Cost::*part, int message) const {
  const Cargo::Message& sent = (*cargo_)[message];
  const Cargo::Way& way = cargo_->way_of(sent);
  return sent.copies * network_.overhead(part, way.from, way.to, sent.bytes, sent.stretch);
}

void Transit::leave(int id) {
  const Cargo::Message& sent = (*cargo_)[id];
  const Cargo::Way& way = cargo_->way_of(sent);
  crossed_.clear();
  if (stage_.twin.burst > 0) {
    for (const int lane : cargo_->lanes_of(way))
      crossed_.push_back({&stage_.lane_bandwidths[at(lane)], stage_.lane_bandwidths[at(lane)]});
  }
  const twin::Message message{.from = way.from,
                              .to = way.to,
                              .bytes = sent.bytes,
                              .now = now_,
                              .route = way.values,
                              .links = crossed_,
                              .in_order = way.in_order,
                              .copies = sent.copies};
  states_[at(id)] = State::left;
  carrier_.carry(id, sent.way, cargo_->lanes_of(way).first(at(way.shared_lanes)), message,
                 network_.admit(message, sent.stretch));
  constexpr int messages_a_beat = 1 << 15;
  if (++untold_ == messages_a_beat && heartbeat_) heartbeat_(std::exchange(untold_, 0));
}

}  // namespace mpitwin::plan::playback
