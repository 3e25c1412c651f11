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
  plan::spelled::Script (*script)(int rank, int ranks, Bytes bytes) = nullptr;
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

  std::string variant() const { return results::with_condition(pattern.name, algorithm); }
};

struct Study {
  /// In the order of running.
  std::vector<Case> cases;
  /// As in results::Series.
  std::string loop;
  Repetitions repetitions;
  /// It is simulated by flows between nodes, and not message by message.
  bool by_nodes = false;
};

}  // namespace mpitwin::kernels::collective
