#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/diagnose/survey.hpp"
#include "mpitwin/kernels/pair_exchange.hpp"
#include "mpitwin/plan/pair_rounds.hpp"

namespace mpitwin::kernels::pairs {

/// The keys and the plan of one `pair_latency` kernel.
struct Study {
  std::string transport;
  /// Ascending, and the repetitions for each.
  std::vector<Bytes> sizes;
  std::vector<measure::Repetitions> repetitions;
  /// For the bit-error check.
  std::vector<std::byte> patterns;
  int recheck = 0;
  bool loads_uplinks = true;
  std::optional<diagnose::Fabric> fabric;
  plan::PairRounds rounds;
};

/// Collective over the launch, as is its destruction.
std::unique_ptr<measure::Channel> open_channel(const measure::Context& context, const Study& study,
                                               Bytes bytes, bool folded);

/// One rank's channels and buffer for timed messages, whose content is of no concern.
class Rallies {
 public:
  /// Collective over the launch, as is the destructor.
  Rallies(const measure::Context& context, const Study& study);

  /// At the study's `size`-th size.
  Samples with(int peer, std::size_t size);

 private:
  const measure::Context& context_;
  const Study& study_;
  measure::Payload outbox_;
  std::vector<std::unique_ptr<measure::Channel>> channels_;
};

/// Whether timed messages can share their buffers. Copying them is most of a simulation's work.
bool folds_timed_messages();

}  // namespace mpitwin::kernels::pairs
