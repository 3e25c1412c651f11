#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/diagnose/fabric.hpp"
#include "mpitwin/measure/loop.hpp"
#include "mpitwin/plan/pair_rounds.hpp"

namespace mpitwin::kernels::pairs {

/// The keys and the plan of one `pair_latency` kernel.
struct Study {
  std::string transport;
  /// Ascending.
  std::vector<Bytes> sizes;
  /// For each size, a pair's repetitions in its round, and when it is measured alone.
  std::vector<measure::Repetitions> in_round;
  std::vector<measure::Repetitions> alone;
  /// For the bit-error check.
  std::vector<std::byte> patterns;
  int recheck = 0;
  bool loads_uplinks = true;
  std::optional<diagnose::Fabric> fabric;
  plan::PairRounds rounds;
};

Study read_study(scenario::Keys& keys, const measure::Job& job);

}  // namespace mpitwin::kernels::pairs
