#include "mpitwin/kernels/harness/loop.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/stats/start_schedule.hpp"
#include "mpitwin/comm/backend.hpp"

namespace mpitwin::harness {
namespace {

void require_intact(bool intact) {
  if (!intact) throw RunError("a payload arrived with wrong bytes");
}

void verify(const comm::Team& team, const Experiment& experiment) {
  experiment.fill();
  team.barrier();
  experiment.run();
  require_intact(team.all(experiment.check()));
}

/// The values of `step`, and last the seconds that they took. After bookkeeping the ranks are out
/// of step, which one untimed run mends.
std::vector<double> back_to_back(const Context& context, const Batch& batch,
                                 const std::function<double()>& step) {
  std::vector<double> values(at(batch.count));
  for (int i = 0; i < std::max(batch.warm_up, 1); ++i) step();
  const double began = MPI_Wtime();
  for (double& value : values) {
    value = step();
    context.recorder.heartbeat();
  }
  values.push_back(MPI_Wtime() - began);
  return values;
}

void note_if_imprecise(const Context& context, const Repetitions& repetitions,
                       const std::vector<double>& samples) {
  if (!context.world.leads()) return;
  if (std::string text = repetitions.shortfall(samples); !text.empty())
    context.note(results::Note::Kind::remark, std::move(text));
}

/// Runs an experiment in batches whose repetitions start at agreed instants.
class CommonStart {
 public:
  /// Runs the experiment once, to verify its payload and to learn how long it takes.
  CommonStart(const Context& context, const comm::Team& team, const Experiment& experiment,
              double rest)
      : context_(context), team_(team), experiment_(experiment), rest_(rest) {
    experiment.fill();
    if (rest > 0) comm::pause(rest);
    context.clock.synchronise(team);
    agree({});
    const double began = last_arrival_;
    experiment.run();
    const double took = context.clock.now() - began;
    const std::vector<double> worst = agree({experiment.check() ? 0.0 : 1.0, took});
    require_intact(worst[0] == 0);
    first_time_ = worst[1];
    window_ = stats::window_for({first_time_}) + rest;
  }

  /// These are the same on every member.
  double first_time() const { return first_time_; }
  double window() const { return window_; }
  double agreed_time() const { return last_arrival_; }

  /// At most `count` samples: no more than fit in the time for which the clocks keep together.
  std::vector<double> batch(int count) {
    const double timing = context_.clock.own_cost();
    if (!comm::capabilities().simulated) {
      context_.clock.synchronise(team_);
      const double horizon = -agree({-context_.clock.horizon()}).front();
      count = std::clamp(static_cast<int>(horizon / window_), 1, count);
    }
    const stats::StartSchedule schedule{last_arrival_ + 2 * agreement_time_ + least_notice + rest_,
                                        window_};
    std::vector<double> times(at(count) + 1, context_.clock.now());
    for (int i = 0; i < count; ++i) {
      context_.clock.pause_until(schedule.start(i));
      experiment_.run();
      times[at(i)] = context_.clock.now() - timing;
      context_.recorder.heartbeat();
    }
    context_.clock.pause_until(schedule.start(count));  // others may still be timing

    times = agree(std::move(times));
    const double ready = times.back();
    times.pop_back();
    std::vector<double> samples = schedule.durations(ready, times);
    if (!samples.empty()) window_ = stats::window_for(samples) + rest_;
    if (2 * count_of(samples) < count && ready <= schedule.first) {
      window_ = std::max(window_, 2 * schedule.window);
    }
    return samples;
  }

 private:
  static constexpr double least_notice = 200e-6;

  /// The team's maximum of `values`. Each agreement also measures how long the one before it took
  /// to reach everyone, which is the notice that a start needs.
  std::vector<double> agree(std::vector<double> values) {
    values.insert(values.end(), {my_agreement_time_, context_.clock.now()});
    values = team_.max(values);
    last_arrival_ = values.back();
    values.pop_back();
    agreement_time_ = std::max(values.back(), agreement_time_ / 2);
    values.pop_back();
    my_agreement_time_ = context_.clock.now() - last_arrival_;
    return values;
  }

  const Context& context_;
  const comm::Team& team_;
  const Experiment& experiment_;
  double rest_;
  double first_time_ = 0;
  double window_ = 0;
  double last_arrival_ = 0;
  double agreement_time_ = 0;
  double my_agreement_time_ = 0;
};

}  // namespace

std::vector<double> repeat(const Repetitions& repetitions, const Start& start,
                           std::vector<double> samples) {
  // A simulator has no caches to fill and no connections to open.
  int warm_up = comm::capabilities().simulated ? 0 : repetitions.warm_up;
  double elapsed = 0;
  while (const int count = repetitions.rule.next_batch(samples, elapsed))
    elapsed += start({std::exchange(warm_up, 0), count}, samples);
  return samples;
}

std::vector<double> completion_times(const Context& context, const comm::Team& team,
                                     const Experiment& experiment, const Repetitions& repetitions) {
  CommonStart runs(context, team, experiment, repetitions.rest);
  const bool are_alike = team.meets_instantly() && comm::repeats_exactly();
  if (are_alike && repetitions.rule.minimum > 1)
    context.note(results::Note::Kind::remark, Repetitions::are_alike);
  const auto together = [&](const Batch& batch, std::vector<double>& samples) {
    if (are_alike) {
      samples.insert(samples.end(), at(batch.count), runs.first_time());
      return batch.count * runs.window();
    }
    for (int left = batch.warm_up; left > 0;) left -= count_of(runs.batch(left));
    const double began = runs.agreed_time();
    for (const int wanted = count_of(samples) + batch.count; count_of(samples) < wanted;)
      std::ranges::copy(runs.batch(wanted - count_of(samples)), std::back_inserter(samples));
    return runs.agreed_time() - began;
  };
  // After an instant meeting, the run that verified the payload had a common start too.
  std::vector<double> samples =
      repeat(repetitions, together, std::vector(team.meets_instantly() ? 1 : 0, runs.first_time()));
  note_if_imprecise(context, repetitions, samples);
  return samples;
}

RankMeans rank_means(const Context& context, const Experiment& experiment,
                     const Repetitions& repetitions) {
  const comm::Team& team = context.world;
  verify(team, experiment);
  const auto timed_run = [&] {
    const double began = MPI_Wtime();
    experiment.run();
    const double took = MPI_Wtime() - began;
    MPI_Barrier(context.comm());
    return took;
  };
  double my_total = 0;
  const std::vector<double> over_ranks =
      repeat(repetitions, [&](const Batch& batch, std::vector<double>& samples) {
        std::vector<double> times = back_to_back(context, batch, timed_run);
        my_total += std::reduce(times.begin(), times.end() - 1);
        times = team.sum(times);
        for (double& sum : times) sum /= team.size();
        samples.insert(samples.end(), times.begin(), times.end() - 1);
        return times.back();
      });
  const auto runs = static_cast<double>(over_ranks.size());
  return {std::reduce(over_ranks.begin(), over_ranks.end()) / runs,
          team.max({my_total}).front() / runs};
}

std::vector<double> self_timed(const Context& context, const comm::Team& team,
                               const std::function<double()>& step,
                               const Repetitions& repetitions) {
  std::vector<double> all =
      repeat(repetitions, [&](const Batch& batch, std::vector<double>& samples) {
        const std::vector<double> times = team.broadcast(back_to_back(context, batch, step));
        samples.insert(samples.end(), times.begin(), times.end() - 1);
        return times.back();
      });
  note_if_imprecise(context, repetitions, all);
  return all;
}

std::vector<double> leader_times(const Context& context, const comm::Team& team,
                                 const Experiment& experiment, const Repetitions& repetitions) {
  verify(team, experiment);
  const auto timed_run = [&experiment] {
    const double began = MPI_Wtime();
    experiment.run();
    return MPI_Wtime() - began;
  };
  return self_timed(context, team, timed_run, repetitions);
}

std::vector<double> one_way_times(const Context& context, const comm::Team& pair, Bytes bytes,
                                  const Repetitions& repetitions) {
  // One buffer goes back and forth, so each trip moves data that the sender has just written.
  Payload payload = context.payload(bytes);
  const int count = static_cast<int>(bytes);
  const int peer = pair.rank_of(1 - pair.index());
  const auto round_trip = [&] {
    if (pair.leads()) MPI_Send(payload.data(), count, MPI_BYTE, peer, 0, pair.comm());
    MPI_Recv(payload.data(), count, MPI_BYTE, peer, 0, pair.comm(), MPI_STATUS_IGNORE);
    if (!pair.leads()) MPI_Send(payload.data(), count, MPI_BYTE, peer, 0, pair.comm());
  };
  std::vector<double> times =
      leader_times(context, pair,
                   {.fill = [&] { payload.fill(pair.leads() ? bytes : ~bytes); },
                    .run = round_trip,
                    .check = [&] { return payload.holds(bytes); }},
                   repetitions);
  for (double& time : times) time /= 2;
  return times;
}

}  // namespace mpitwin::harness
