#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/survey/fabric.hpp"
#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/plan/pairs/rounds.hpp"

namespace mpitwin::kernels::pair_latency {

/// The keys and the plan of one `pair_latency` kernel.
struct Study {
  std::string transport;
  /// Ascending.
  std::vector<Bytes> sizes;
  /// For each size, a pair's repetitions in its round, and when it is measured alone.
  std::vector<Repetitions> in_round;
  std::vector<Repetitions> alone;
  /// For the bit-error check.
  std::vector<std::byte> patterns;
  int recheck = 0;
  bool loads_uplinks = true;
  std::optional<diagnose::Fabric> fabric;
  plan::PairRounds rounds;
};

}  // namespace mpitwin::kernels::pair_latency
