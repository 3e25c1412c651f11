#pragma once

#include <string>
#include <string_view>

#include "mpitwin/analysis/infer/infer.hpp"
#include "mpitwin/analysis/p2p_models/cluster.hpp"

/// The inputs of the command `model`. All throw InputError, naming `file`.
namespace mpitwin::infer {

/// From a result of the kernel `p2p_model`, or from a model that `model export` stored.
p2p_models::ClusterModel parse_cluster_model(std::string_view text, const std::string& file);

struct ReadPairTimes {
  PairTimes times;
  /// They are a model's predictions, so only a few were measured.
  bool are_predicted = false;
};

/// The time of the smallest message between each two hosts: from a result of `pair_latency`, from
/// a table of pairs, or from what `parse_cluster_model` reads.
ReadPairTimes parse_pair_times(std::string_view text, const std::string& file);

}  // namespace mpitwin::infer
