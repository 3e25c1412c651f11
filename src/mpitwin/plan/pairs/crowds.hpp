#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "mpitwin/topology/mesh/wiring.hpp"

namespace mpitwin::plan {

/// A sender and its receiver.
using HostFlow = std::pair<topology::HostId, topology::HostId>;

/// The static routes among some hosts of a fabric, or a sample of them where they are many.
class Crowds {
 public:
  /// `hosts` are distinct.
  Crowds(const topology::Topology& fabric, const topology::LinkClasses& classes,
         std::vector<topology::HostId> hosts);

  /// Up to `most` flows that all cross one link of that class, and share as little else as they
  /// can. No host has two.
  std::vector<HostFlow> onto_one_link(int link_class, std::size_t most) const;

  struct Way {
    HostFlow ends;
    topology::Route route;
  };
  const std::vector<Way>& ways() const { return ways_; }

 private:
  struct Crowd {
    std::vector<HostFlow> flows;
    /// The most of them on any other link.
    int overlap = 0;
  };
  Crowd gather_on(topology::Hop lane, std::size_t most) const;

  const topology::LinkClasses& classes_;
  std::vector<Way> ways_;
  std::map<topology::Hop, std::vector<const Way*>> crossing_;
};

}  // namespace mpitwin::plan
