#pragma once

#include <optional>
#include <vector>

#include "mpitwin/plan/playback/script.hpp"

namespace mpitwin::plan::playback {

/// All of an alltoall or a ring among 1,024 ranks.
inline constexpr int usual_most_messages = 2'500'000;

/// How many of a sampled phase's messages are played.
int message_budget(int ranks);

/// About how many messages a pattern has, and how many of them a Playback plays.
struct Volume {
  double messages = 0;
  double played = 0;
  bool is_sampled = false;
};
Volume volume_of(const Pattern& pattern, double most_messages);

/// A pattern, ready to be timed again and again. One of more than `most_messages` is sampled where
/// it is quadratic: of a phase of many rounds it plays a few stretches, and of a rank's many peers
/// a few that each stand for several. Of a long pipeline it plays two shorter ones.
class Playback {
 public:
  /// `stage` must outlive it.
  Playback(const Stage& stage, const Pattern& pattern, double most_messages);

  /// When each rank has finished if it begins at its start, which may be on any clock.
  std::vector<double> play(Transit& transit, const std::vector<double>& starts) const;

 private:
  /// A phase of too many rounds.
  struct Excerpt {
    /// Of the whole phase, without noise.
    double time = 0;
    /// Where the twin has noise: some rounds that show by what factor it slows the phase, and their
    /// time without it.
    std::optional<Script> rounds;
    double calm_time = 0;
  };

  /// One plan.
  struct Score {
    Score(const Stage& stage, const Pattern& pattern, const collectives::Plan& plan, bool samples);
    std::vector<double> play(Transit& transit, const std::vector<double>& starts) const;

    Script whole;
    std::vector<Excerpt> excerpts;
  };

  const Stage* stage_;
  /// The whole, or the longer and the shorter pipeline.
  std::vector<Score> scores_;
  double further_ = 0;
};

}  // namespace mpitwin::plan::playback
