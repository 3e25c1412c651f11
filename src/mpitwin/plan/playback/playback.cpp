#include "mpitwin/plan/playback/playback.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace mpitwin::plan::playback {
namespace {

using collectives::Phase;

/// A phase of more rounds may be sampled, in so many stretches.
constexpr int few_rounds = 48;
constexpr int sampled_stretches = 8;
/// Some algorithms alternate between two kinds of round.
constexpr int sampled_rounds = 2;
constexpr int all_sends = std::numeric_limits<int>::max();

int most_sends(int ranks, int rounds) {
  return std::max(message_budget(ranks) / ranks / std::max(rounds, 1), 1);
}

bool has_many_rounds(const Phase& phase, int ranks) {
  constexpr int most_steps = 8'000'000;  // even an idle one takes time to describe
  const int affordable = std::max(few_rounds, message_budget(ranks) / ranks);
  return phase.rounds > affordable &&
         (phase.rounds * phase.busy_share > affordable || phase.rounds > most_steps / ranks);
}

/// From a few of its rounds.
double messages_in(const Phase& phase, int ranks) {
  const int seen = std::min(phase.rounds, phase.busy_share < 1 ? few_rounds : 4);
  double messages = 0;
  collectives::Step step{.most_sends = 1};
  for (int i = 0; i < seen; ++i) {
    const auto round = static_cast<int>((i + 0.5) * phase.rounds / seen);
    for (int seat = 0; seat < ranks; ++seat) {
      step.clear();
      phase.describe(seat, round, step);
      for (const collectives::Transfer& send : step.sends) messages += send.stands_for;
    }
  }
  return seen == 0 ? 0 : messages * phase.rounds / seen;
}

double mean_of(const std::vector<double>& times) {
  return std::reduce(times.begin(), times.end()) / count_of(times);
}

/// `times_of(first, count)` plays those rounds alone. What two more rounds add is their pace once
/// the ranks are under way: to the slowest, where one link holds all up, or to the mean, where each
/// rank's data takes the slow ways in turn.
double time_by_sampling(int rounds,
                        const std::function<std::vector<double>(int first, int count)>& times_of) {
  // The stretches are shortest at the ends, where a rank's peers leave its node and come back.
  const auto share_before = [](int stretch) {
    return (1 - std::cos(std::numbers::pi * stretch / sampled_stretches)) / 2;
  };
  double time = 0;
  for (int stretch = 0; stretch < sampled_stretches; ++stretch) {
    const double share = share_before(stretch + 1) - share_before(stretch);
    const auto middle = static_cast<int>((share_before(stretch) + share / 2) * rounds);
    const int first = std::clamp(middle - sampled_rounds, 0, rounds - 2 * sampled_rounds);
    const std::vector<double> shorter = times_of(first, sampled_rounds);
    const std::vector<double> longer = times_of(first, 2 * sampled_rounds);
    const double added = std::max(std::ranges::max(longer) - std::ranges::max(shorter),
                                  mean_of(longer) - mean_of(shorter));
    time +=
        share * (std::ranges::max(shorter) + added / sampled_rounds * (rounds - sampled_rounds));
  }
  return time;
}

}  // namespace

int message_budget(int ranks) { return std::max(30'000, 32 * ranks); }

Volume volume_of(const Pattern& pattern, double most_messages) {
  // Asking a rank what it does in a round costs a little even if that is nothing.
  constexpr double questions_a_message = 32;
  const int ranks = pattern.seating.size();
  double all = 0;
  double sampled = 0;
  double questions = 0;
  for (const Phase& phase : pattern.plan) {
    const double messages = messages_in(phase, ranks);
    const double steps = 1.0 * phase.rounds * ranks;
    all += messages;
    questions += steps;
    sampled += has_many_rounds(phase, ranks)
                   ? std::min(messages * few_rounds / phase.rounds,
                              1.0 * few_rounds * ranks * most_sends(ranks, few_rounds))
                   : std::min(messages, steps * most_sends(ranks, phase.rounds));
  }
  if (pattern.pipeline) sampled = std::min(sampled, all * 3 / (2 + pattern.pipeline->further));
  const bool is_sampled =
      sampled < all && std::max(all, questions / questions_a_message) > most_messages;
  return {all, is_sampled ? sampled : all, is_sampled};
}

Playback::Score::Score(const Stage& stage, const Pattern& pattern, const collectives::Plan& plan,
                       bool samples)
    : whole(stage) {
  const int ranks = stage.ranks();
  for (const Phase& phase : plan) {
    if (!samples || !has_many_rounds(phase, ranks)) {
      for (int round = 0; round < phase.rounds; ++round)
        whole.add_round(pattern, phase, round,
                        samples ? most_sends(ranks, phase.rounds) : all_sends);
      continue;
    }
    const auto script_of = [&](int first, int count) {
      Script some(stage);
      for (int round = first; round < first + count; ++round)
        some.add_round(pattern, phase, round, most_sends(ranks, few_rounds));
      return some;
    };
    Excerpt& excerpt = excerpts.emplace_back();
    excerpt.time = time_by_sampling(phase.rounds, [&](int first, int count) {
      Transit calm(stage);
      return script_of(first, count).play(calm, std::vector<double>(at(ranks)));
    });
    if (!twin::has_noise(stage.twin)) continue;
    const int count = std::max(few_rounds, message_budget(ranks) / ranks);
    Transit calm(stage);
    const Script& rounds = excerpt.rounds.emplace(script_of((phase.rounds - count) / 2, count));
    excerpt.calm_time = mean_of(rounds.play(calm, std::vector<double>(at(ranks))));
  }
}

std::vector<double> Playback::Score::play(Transit& transit,
                                          const std::vector<double>& starts) const {
  std::vector<double> finishes = whole.play(transit, starts);
  for (const Excerpt& excerpt : excerpts) {
    double time = excerpt.time;
    if (excerpt.rounds && excerpt.calm_time > 0 && transit.has_noise())
      time *= mean_of(excerpt.rounds->play(transit, std::vector<double>(starts.size()))) /
              excerpt.calm_time;
    for (double& finish : finishes) finish += time;
  }
  return finishes;
}

Playback::Playback(const Stage& stage, const Pattern& pattern, double most_messages)
    : stage_(&stage) {
  const bool samples = most_messages == 0 || volume_of(pattern, most_messages).is_sampled;
  if (!samples || !pattern.pipeline) {
    scores_.emplace_back(stage, pattern, pattern.plan, samples);
    return;
  }
  scores_.emplace_back(stage, pattern, pattern.pipeline->longer, true);
  scores_.emplace_back(stage, pattern, pattern.pipeline->shorter, true);
  further_ = pattern.pipeline->further;
}

std::vector<double> Playback::play(Transit& transit, const std::vector<double>& starts) const {
  std::vector<double> finishes = scores_.front().play(transit, starts);
  if (scores_.size() == 1) return finishes;
  // The difference of two noisy times would be all noise.
  const auto calmly = [&](const Score& score) {
    Transit calm(*stage_);
    return score.play(calm, starts);
  };
  const auto time_until = [&starts](const std::vector<double>& ends) {
    return mean_of(ends) - mean_of(starts);
  };
  const std::vector<double> longer = transit.has_noise() ? calmly(scores_.front()) : finishes;
  const std::vector<double> shorter = calmly(scores_.back());
  const double slowness = time_until(longer) > 0 ? time_until(finishes) / time_until(longer) : 1;
  for (std::size_t rank = 0; rank < finishes.size(); ++rank)
    finishes[rank] += slowness * further_ * std::max(longer[rank] - shorter[rank], 0.0);
  return finishes;
}

}  // namespace mpitwin::plan::playback
