#pragma once

#include <functional>
#include <vector>

#include "mpitwin/kernels/harness/context.hpp"
#include "mpitwin/kernels/repetitions.hpp"

/// The measurement loop, and the usual ways of starting its repetitions.
namespace mpitwin::harness {

using kernels::Repetitions;

/// What a way of starting is asked to do next.
struct Batch {
  /// Untimed runs that come first.
  int warm_up = 0;
  int count = 0;
};
/// Adds up to a batch's count to the samples, and returns the seconds that this took. Ranks that
/// repeat together must get the same samples and time, so that they stop together.
using Start = std::function<double(const Batch& batch, std::vector<double>& samples)>;

/// Warms up, and takes batches until the rule is met, going on from any `samples` given.
std::vector<double> repeat(const Repetitions& repetitions, const Start& start,
                           std::vector<double> samples = {});

/// One rank's part in an operation.
struct Experiment {
  /// Puts known bytes in what is sent, and others in what is received. Not timed.
  std::function<void()> fill = [] {};
  std::function<void()> run;
  /// Whether one `run` after `fill` delivered the right bytes. Not timed.
  std::function<bool()> check = [] { return true; };
};

// These are collective over `team`, return the same samples on every member, and throw
// RunError if a payload arrives wrong.

/// Each repetition starts at a common instant on a quiet network; its sample is the last finish
/// minus that start. `context.clock` follows the team's leader from here on.
std::vector<double> completion_times(const Context& context, const comm::Team& team,
                                     const Experiment& experiment, const Repetitions& repetitions);

/// Each rank's mean time in an operation, summed up over the ranks.
struct RankMeans {
  double mean = 0;
  double slowest = 0;
};

/// The loop of the OSU and Intel MPI benchmarks, over all ranks: each times its own call, and the
/// library's barrier follows. Ranks leave a barrier at different times, which is part of the
/// figure.
RankMeans rank_means(const Context& context, const Experiment& experiment,
                     const Repetitions& repetitions);

/// Repetitions follow each other directly; a sample is the time that `run` took on the leader.
std::vector<double> leader_times(const Context& context, const comm::Team& team,
                                 const Experiment& experiment, const Repetitions& repetitions);

/// The same for timing a part of an operation: a sample is what `step` returns on the leader.
std::vector<double> self_timed(const Context& context, const comm::Team& team,
                               const std::function<double()>& step, const Repetitions& repetitions);

/// Half round trips between the two members of `pair`, through `leader_times`.
std::vector<double> one_way_times(const Context& context, const comm::Team& pair, Bytes bytes,
                                  const Repetitions& repetitions);

}  // namespace mpitwin::harness
