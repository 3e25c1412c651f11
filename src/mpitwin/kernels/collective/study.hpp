#pragma once

#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/plan/collectives/spelled.hpp"

namespace mpitwin::kernels::collective {

struct Pattern {
  std::string name;
  /// Whether each rank has a message in flight for every other.
  bool all_pairs = false;
  /// Whether it runs where a scenario names no patterns.
  bool by_default = true;
  /// Its sends and receives; null for a call of the library.
  const plan::spelled::Spelling* spelling = nullptr;
  /// Of a library's call: the blocks in a rank's one buffer, some for itself and some for each
  /// rank.
  Bytes own_blocks = 0;
  Bytes blocks_a_rank = 0;
};

struct Case {
  Pattern pattern;
  Bytes bytes = 0;
  Bytes buffer = 0;
  /// As the user named it; empty where the library chooses.
  std::string algorithm;
  Repetitions repetitions;
  /// On the simulator: about how many one repetition takes, and whether playing it takes a sample.
  double messages = 0;
  bool is_sampled = false;

  /// For the progress line.
  std::string name() const { return variant() + ", " + format_bytes(bytes); }
  std::string variant() const { return results::with_condition(pattern.name, algorithm); }
};

struct Study {
  /// In the order of running.
  std::vector<Case> cases;
  /// As in results::Series.
  std::string loop;
  /// A call of more is sampled if it is played.
  double most_messages = 0;
};

/// Fills in each case's `messages` and `is_sampled`.
void count_messages(Study& study, const Job& job, bool is_played);
Playbill playbill_of(const std::any& prepared, const Job& job, const topology::Topology& platform);

}  // namespace mpitwin::kernels::collective
