#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mpitwin/diagnose/survey.hpp"
#include "mpitwin/measure/channel.hpp"
#include "mpitwin/measure/loop.hpp"

/// What two ranks do when they meet. The lower rank serves.
namespace mpitwin::kernels::pairs {

struct Samples {
  /// Half of each round trip, as each end timed it.
  std::vector<double> one_sided;
  /// The mean of the two ends' times for the same repetition.
  std::vector<double> pairwise;

  diagnose::Timing timing() const;
};

/// Bounces `message` between the caller and `peer`. Both get all samples.
Samples time_rally(const measure::Context& context, measure::Channel& channel, int peer,
                   std::span<const std::byte> message, const measure::Repetitions& repetitions);

/// Sends `patterns` each way, and returns how many bits of them reached the caller wrong.
std::uint64_t count_wrong_bits(const measure::Context& context, measure::Channel& channel, int peer,
                               std::span<const std::byte> patterns);

}  // namespace mpitwin::kernels::pairs
