#include "mpitwin/plan/collectives/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::plan::collectives {
namespace {

using twin::Collective;

/// A phase of more rounds may be sampled, in so many stretches.
constexpr int few_rounds = 48;
constexpr int sampled_stretches = 8;
/// Some algorithms alternate between two kinds of round.
constexpr int sampled_rounds = 2;

/// How many of a phase's messages are played.
int message_budget(int ranks) { return std::max(30'000, 32 * ranks); }

int most_sends(int ranks, int rounds) {
  return std::max(message_budget(ranks) / ranks / std::max(rounds, 1), 1);
}

bool is_played_whole(const Phase& phase, int ranks) {
  constexpr int most_steps = 8'000'000;  // even an idle one takes time to describe
  const int affordable = std::max(few_rounds, message_budget(ranks) / ranks);
  return phase.rounds <= affordable ||
         (phase.rounds * phase.busy_share <= affordable && phase.rounds <= most_steps / ranks);
}

twin::Twin without_noise(twin::Twin twin) {
  for (twin::Level& level : twin.levels) level.noise.clear();
  return twin;
}

double limit_in(const topology::Topology& platform, const std::string& option, double otherwise) {
  const auto found = platform.config.find(option);
  return found == platform.config.end() ? otherwise
                                        : parse_number(found->second).value_or(otherwise);
}

/// `time_of(first, count)` plays those rounds alone. What two more rounds add is their pace once
/// the ranks are under way.
double time_by_sampling(int rounds, const std::function<double(int first, int count)>& time_of) {
  // The stretches are shortest at the ends, where a rank's peers leave its node and come back.
  const auto share_before = [](int stretch) {
    return (1 - std::cos(std::numbers::pi * stretch / sampled_stretches)) / 2;
  };
  double time = 0;
  for (int stretch = 0; stretch < sampled_stretches; ++stretch) {
    const double share = share_before(stretch + 1) - share_before(stretch);
    const auto middle = static_cast<int>((share_before(stretch) + share / 2) * rounds);
    const int first = std::clamp(middle - sampled_rounds, 0, rounds - 2 * sampled_rounds);
    const double shorter = time_of(first, sampled_rounds);
    const double pace = (time_of(first, 2 * sampled_rounds) - shorter) / sampled_rounds;
    time += share * (shorter + pace * (rounds - sampled_rounds));
  }
  return time;
}

}  // namespace

Forecaster::Forecaster(const twin::Twin& twin, const topology::Topology& platform,
                       const std::vector<topology::HostId>& hosts)
    : hosts_(hosts),
      by_node_(hosts, 0),
      stage_{.eager_limit = limit_in(platform, "smpi/async-small-thresh", 0),
             .buffered_limit = limit_in(platform, "smpi/send-is-detached-thresh", 64 * KiB)},
      rested_(without_noise(twin), platform, 0),
      flows_(platform),
      library_{
          .library = twin.library, .collectives = twin.collectives, .departures = twin.departures} {
}

bool Forecaster::can_follow(const topology::Topology& platform) {
  const auto is_set = [&platform](const std::string& option) {
    const auto found = platform.config.find(option);
    const topology::Props stand_ins = topology::stand_in_options();
    return found != platform.config.end() &&
           !(stand_ins.contains(option) && stand_ins.at(option) == found->second);
  };
  const auto names_algorithm = [&is_set](std::string_view name) {
    return is_set("smpi/" + std::string(name));
  };
  return !is_set("smpi/coll-selector") && !is_set("smpi/bcast") &&
         std::ranges::none_of(twin::collective_names, names_algorithm) &&
         limit_in(platform, "network/latency-factor", 1) == 1 &&
         limit_in(platform, "network/bandwidth-factor", 1) == 1;
}

Call Forecaster::call_for(Collective collective, Bytes bytes, bool by_node) const {
  const bool reduces = collective == Collective::reduce || collective == Collective::allreduce ||
                       collective == Collective::reduce_scatter;
  const Bytes element = reduces && bytes % 4 == 0 ? 4 : 1;  // as the benchmarks' floats and ints
  Call call{collective, by_node ? by_node_ : Seating(by_node_.size()),
            static_cast<Count>(bytes / element), element};
  call.choice_of_part = [this](Collective part, Bytes size) {
    return decide(library_, part, demand(size)).choice;
  };
  if (collective != Collective::reduce_scatter) return call;
  // The benchmarks give what is left over to the first ranks.
  call.blocks.start = [each = call.count / by_node_.size(), left = call.count % by_node_.size()](
                          int seat) { return seat * each + std::min<Count>(seat, left); };
  return call;
}

twin::Choice Forecaster::suited(Collective collective, Bytes bytes,
                                const twin::Choice& wanted) const {
  return suited_to(call_for(collective, bytes, wanted.through_leaders), wanted);
}

std::vector<double> Forecaster::finishes(Collective collective, Bytes bytes,
                                         const twin::Decision& decision,
                                         const std::vector<double>& starts) {
  const twin::Choice choice = suited(collective, bytes, decision.choice);
  const Call call = call_for(collective, bytes, choice.through_leaders);
  const int ranks = by_node_.size();
  std::vector<double> clocks(at(ranks));
  stage_.hosts.resize(at(ranks));
  for (int seat = 0; seat < ranks; ++seat) {
    stage_.hosts[at(seat)] = hosts_[at(call.seating.rank_at(seat))];
    clocks[at(seat)] = starts[at(call.seating.rank_at(seat))];
  }

  Playback whole(stage_, call.element_bytes, collective == Collective::barrier);
  const Playback blank = whole;
  double sampled_time = 0;
  for (const Phase& phase : plan_for(call, choice)) {
    if (is_played_whole(phase, ranks)) {
      for (int round = 0; round < phase.rounds; ++round)
        whole.add_round(phase, round, most_sends(ranks, phase.rounds));
      continue;
    }
    sampled_time += time_by_sampling(phase.rounds, [&](int first, int count) {
      Playback some = blank;
      for (int round = first; round < first + count; ++round)
        some.add_round(phase, round, most_sends(ranks, few_rounds));
      return std::ranges::max(
          some.play(std::vector<double>(at(ranks)), rested_, flows_, decision.correction));
    });
  }
  clocks = whole.play(std::move(clocks), rested_, flows_, decision.correction);

  std::vector<double> by_rank(at(ranks));
  for (int seat = 0; seat < ranks; ++seat)
    by_rank[at(call.seating.rank_at(seat))] = clocks[at(seat)] + sampled_time;
  return by_rank;
}

Forecast Forecaster::time(Collective collective, Bytes bytes, const twin::Decision& decision,
                          bool after_barrier) {
  // Once a tree's pipeline is full, each further segment adds the same time.
  const int ranks = by_node_.size();
  const Bytes some = decision.choice.segment * at(std::max(message_budget(ranks) / ranks / 2, 8));
  if (some > 0 && bytes > 2 * some && collective != Collective::allreduce) {
    const Forecast first = time(collective, some, decision, after_barrier);
    const Forecast second = time(collective, 2 * some, decision, after_barrier);
    const double further = static_cast<double>(bytes - some) / static_cast<double>(some);
    return {std::lerp(first.slowest, second.slowest, further),
            std::lerp(first.mean, second.mean, further)};
  }
  const std::vector<double> together(hosts_.size());
  if (after_barrier && barrier_exits_.empty())
    barrier_exits_ = finishes(Collective::barrier, 0,
                              decide(library_, Collective::barrier, demand(0)), together);
  const std::vector<double>& starts = after_barrier ? barrier_exits_ : together;
  std::vector<double> times = finishes(collective, bytes, decision, starts);
  std::ranges::transform(times, starts, times.begin(), std::minus{});
  return {std::ranges::max(times), std::reduce(times.begin(), times.end()) / count_of(times)};
}

}  // namespace mpitwin::plan::collectives
