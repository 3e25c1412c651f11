#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/kernels/harness/loop.hpp"

namespace mpitwin::kernels {

struct CollectivePattern {
  std::string name;
  /// How large a rank's one buffer must be.
  std::function<Bytes(int ranks, Bytes bytes)> buffer;
  /// The caller's part, which works in `buffer`.
  std::function<harness::Experiment(const harness::Context&, Bytes bytes, harness::Payload& buffer)>
      experiment;
  /// Whether each rank has a message in flight for every other.
  bool all_pairs = false;
  /// Whether it runs where a scenario names no patterns.
  bool by_default = true;
};

std::vector<CollectivePattern> collective_patterns();

}  // namespace mpitwin::kernels
