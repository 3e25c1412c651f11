#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "mpitwin/base/index.hpp"
#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/plan/pairs/representatives.hpp"

namespace mpitwin::kernels::p2p_model {

inline constexpr std::array p2p_metrics{metric::one_way_time, metric::send_overhead,
                                        metric::receive_overhead, metric::gap};

struct Study {
  /// Ascending.
  std::vector<Bytes> sizes;
  std::vector<std::string> models;
  Repetitions repetitions;
  /// How many sizes a representative may add.
  int refine = 0;
  /// The relative difference past which two pairs are not alike.
  double alike_within = 0;

  plan::MappedJob job;
  plan::PairChoice choice;
  /// Positions in `choice.pairs`.
  std::vector<std::vector<int>> rounds;
  /// For each rank, its rounds and its pair in each. Rank 0 attends the other rounds as well.
  std::map<int, std::map<int, int>> duties;

  const plan::ChosenPair& pair(int position) const { return choice.pairs[at(position)]; }
  const plan::PairClass& class_of(int position) const {
    return choice.classes[at(pair(position).pair_class)];
  }
};

}  // namespace mpitwin::kernels::p2p_model
