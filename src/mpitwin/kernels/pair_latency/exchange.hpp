#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "mpitwin/analysis/diagnose/survey/survey.hpp"
#include "mpitwin/kernels/harness/channel.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/pair_latency/study.hpp"

/// What two ranks do when they meet. The lower rank serves. Making and destroying either class is
/// collective over the launch.
namespace mpitwin::kernels::pair_latency {

struct Samples {
  /// Half of each round trip, as each end timed it.
  std::vector<double> one_sided;
  /// The mean of the two ends' times for the same repetition.
  std::vector<double> pairwise;

  diagnose::Timing timing() const;
};

class Rallies {
 public:
  Rallies(const harness::Context& context, const Study& study);

  /// Bounces a message of the study's `size`-th size between the caller and `peer`. Both get all
  /// samples.
  Samples with(int peer, std::size_t size, const Repetitions& repetitions);

 private:
  std::vector<double> half_round_trips(int peer, std::size_t size, int untimed, int count);
  std::vector<double> trade_times(int peer, const std::vector<double>& mine) const;

  const harness::Context& context_;
  const Study& study_;
  harness::Payload outbox_;
  /// One a size.
  std::vector<std::unique_ptr<harness::Channel>> channels_;
};

class BitCheck {
 public:
  BitCheck(const harness::Context& context, const Study& study);

  /// Sends the study's patterns each way, and returns how many bits reached the caller wrong.
  std::uint64_t with(int peer);

 private:
  const harness::Context& context_;
  const Study& study_;
  std::unique_ptr<harness::Channel> channel_;
};

}  // namespace mpitwin::kernels::pair_latency
