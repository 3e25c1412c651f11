#pragma once

#include <cstdint>
#include <optional>

#include "mpitwin/twin/terms/traffic.hpp"

namespace mpitwin::twin {

/// All of a twin's terms at work on one job. It keeps no reference to its arguments.
class Network {
 public:
  Network(const Twin& twin, const topology::Topology& platform, std::uint64_t seed);

  /// Messages must enter in the order of time.
  Passage admit(Message message, const Stretch& stretch = {});
  /// How long a call for that message keeps its rank busy.
  double overhead(double Cost::*part, topology::HostId from, topology::HostId to, double bytes,
                  const Stretch& stretch = {}) const;
  /// How long a rank takes to reduce what it has received.
  double reduce(topology::HostId host, double now, double bytes, const Stretch& stretch = {});
  /// See Memory::until_drained.
  double until_drained(topology::HostId host, double now) const {
    return memory_ ? memory_->until_drained(host, now) : 0;
  }

 private:
  LevelMap levels_;
  Traffic traffic_;
  std::optional<Memory> memory_;
  /// That of a host's loopback as it was calibrated, so that an edit to it acts on the memory too.
  std::optional<double> loopback_bandwidth_;
};

}  // namespace mpitwin::twin
