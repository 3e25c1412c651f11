#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "mpitwin/kernels/collective/study.hpp"
#include "mpitwin/plan/collectives/library.hpp"
#include "mpitwin/plan/playback/playback.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::kernels::collective {
namespace {

namespace playback = plan::playback;

/// The messages of a job's cases.
class CasePlans {
 public:
  explicit CasePlans(const Job& job)
      : ranks_(job.ranks()),
        twin_(job.platform ? twin::read_terms(*job.platform) : twin::Twin{}),
        library_(twin_, job.host_of_rank) {}

  playback::Pattern of(const Case& which) const {
    if (which.pattern.spelling != nullptr)
      return {{which.pattern.spelling->phase(ranks_, which.bytes)},
              plan::collectives::Seating(ranks_)};
    const twin::NamedCall call =
        twin::call_named(twin_.library, which.variant()).value_or(twin::NamedCall{});
    const bool deals_words = call.collective == twin::Collective::reduce_scatter;
    return library_.pattern(call.collective, deals_words ? which.bytes / 4 * 4 : which.bytes,
                            call.forced);
  }
  playback::Pattern barrier() const { return library_.pattern(twin::Collective::barrier, 0); }

 private:
  int ranks_;
  twin::Twin twin_;
  plan::collectives::Library library_;
};

/// Times one case as the ranks would.
class CasePlayer {
 public:
  CasePlayer(const Study& study, const Case& which, const CasePlans& plans,
             const playback::Stage& stage, std::uint64_t seed, const playback::Heartbeat& heartbeat)
      : study_(study),
        which_(which),
        plans_(plans),
        stage_(stage),
        pattern_(plans.of(which)),
        transit_(stage, seed, heartbeat),
        together_(stage.hosts.size()) {}

  results::Result run() {
    if (which_.is_sampled) {
      remark(fmt::format(
          "{} has more than 'max_messages', so some of its rounds or peers stand for all",
          which_.variant()));
    }
    study_.loop.empty() ? time_from_common_start() : time_in_loop();
    return std::move(result_);
  }

 private:
  void remark(const std::string& text) {
    result_.add_note({.kernel = kernel_name::collective, .text = text});
  }

  std::vector<double> repeat(bool from_rest, const std::function<Take()>& play) {
    return repeat_playing(which_.repetitions, transit_, from_rest, play, kernel_name::collective,
                          result_);
  }

  void record(const char* statistic, const std::vector<double>& times) {
    result_.series.push_back({.key = {kernel_name::collective, which_.variant(), "", stage_.ranks(),
                                      which_.bytes, statistic},
                              .launches = {stats::Histogram(times)},
                              .averages_only = !study_.loop.empty(),
                              .loop = study_.loop,
                              .algorithm = pattern_.algorithm});
  }

  void time_from_common_start() {
    const playback::Playback call(stage_, pattern_, study_.most_messages);
    record(metric::completion_time, repeat(true, [&] {
             const double time = std::ranges::max(call.play(transit_, together_));
             return Take{time, time};
           }));
  }

  /// When the ranks begin a timed call and when they end it, by turns.
  using Readings = std::vector<std::vector<double>>;

  /// As in harness::rank_means, barriers and calls run into each other, and the first call is not
  /// timed.
  std::function<Readings()> batch_of_loop() {
    const playback::Pattern barrier = plans_.barrier();
    const int calls = std::clamp(static_cast<int>(many_messages / which_.messages), 1,
                                 which_.repetitions.rule.minimum);
    playback::Script script(stage_);
    script.add_whole(pattern_);
    for (int call = 0; call < calls; ++call) {
      script.add_whole(barrier);
      script.add_mark();
      script.add_whole(pattern_);
      script.add_mark();
    }
    script.add_whole(barrier);
    return [this, script = std::move(script)] { return script.play_marks(transit_, together_); };
  }

  std::function<Readings()> call_after_barrier() {
    return [this, barrier = playback::Playback(stage_, plans_.barrier(), study_.most_messages),
            call = playback::Playback(stage_, pattern_, study_.most_messages)] {
      const std::vector<double> starts = barrier.play(transit_, together_);
      return Readings{starts, call.play(transit_, starts)};
    };
  }

  void time_in_loop() {
    // Calibration fits the corrections of full nodes to such a start, so they hold for no other.
    constexpr int few_ranks = 64;
    const bool has_full_nodes = stage_.ranks() > few_ranks && std::ranges::max(stage_.ranks_on) > 1;
    const bool is_large = has_full_nodes || which_.is_sampled || which_.messages > many_messages;
    if (is_large)
      remark("in this large a job each timed call follows a barrier from a common start");
    const std::function<Readings()> play = is_large ? call_after_barrier() : batch_of_loop();
    Readings readings;
    std::size_t next = 0;
    std::vector<double> totals(together_.size());
    int calls = 0;
    const std::vector<double> means = repeat(false, [&] {
      if (next + 2 > readings.size()) {
        if (readings.empty() || transit_.has_noise()) readings = play();
        next = 0;
      }
      const std::vector<double>& starts = readings[next++];
      const std::vector<double>& ends = readings[next++];
      Take take;
      for (std::size_t rank = 0; rank < totals.size(); ++rank) {
        const double took = std::max(ends[rank] - starts[rank], 0.0);  // an empty call, rounded
        totals[rank] += took;
        take.sample += took / stage_.ranks();
      }
      take.duration = std::ranges::max(ends) - std::ranges::min(starts);
      ++calls;
      return take;
    });
    record(metric::completion_time, {std::ranges::max(totals) / calls});
    record(metric::mean_rank_time, {std::reduce(means.begin(), means.end()) / count_of(means)});
  }

  static constexpr double many_messages = 100'000;

  const Study& study_;
  const Case& which_;
  const CasePlans& plans_;
  const playback::Stage& stage_;
  playback::Pattern pattern_;
  playback::Transit transit_;
  std::vector<double> together_;
  results::Result result_;
};

}  // namespace

void count_messages(Study& study, const Job& job, bool is_played) {
  const CasePlans plans(job);
  const double of_barrier =
      study.loop.empty() ? 0 : playback::volume_of(plans.barrier(), study.most_messages).played;
  for (Case& which : study.cases) {
    const playback::Volume volume = playback::volume_of(plans.of(which), study.most_messages);
    // Ranks that send nothing must still be started.
    which.messages =
        std::max<double>(is_played ? volume.played : volume.messages, job.ranks()) + of_barrier;
    which.is_sampled = volume.is_sampled;
  }
}

Playbill playbill_of(const std::any& prepared, const Job& job, const topology::Topology& platform) {
  const auto study = std::make_shared<const Study>(std::any_cast<const Study&>(prepared));
  const auto plans = std::make_shared<const CasePlans>(job);
  const auto stage = stage_of(job, platform);
  Playbill bill;
  for (const Case& which : study->cases) {
    const std::string name = fmt::format("{}: {}", kernel_name::collective, which.name());
    bill.pieces.push_back({name, [=, seed = seed_of(job, name)](const playback::Heartbeat& beat) {
                             return CasePlayer(*study, which, *plans, *stage, seed, beat).run();
                           }});
  }
  return bill;
}

}  // namespace mpitwin::kernels::collective
