#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/units.hpp"

namespace mpitwin::emulation {

/// What a platform file does not say about an emulated cluster.
struct Settings {
  /// Divides every rate and multiplies every latency. Left out, it is what the CPUs need.
  std::optional<double> slowdown;
  /// Off for a control run: the same hosts and routes, and no rate on any link.
  bool shaping = true;
  /// What may wait for each direction of a link before packets are dropped.
  Bytes queue = 2 * MiB;
  /// What one connection may have in flight. Flows with equal windows share a queue equally and
  /// rarely overflow it, as on a fabric with credits. 0 lets it follow from the latency.
  Bytes window = 0;
};

/// From `key=value` words. Throws InputError.
Settings parse_settings(const std::vector<std::string>& assignments);

}  // namespace mpitwin::emulation
