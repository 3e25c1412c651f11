#pragma once

#include <vector>

namespace mpitwin::diagnose {

/// Figures within this factor of each other are taken to be meant alike.
inline constexpr double design_tolerance = 1.2;

/// A link's latency or time of a byte, and the hosts that it serves.
struct LinkFigure {
  double seconds = 0;
  double hosts = 1;
  /// A measured figure cannot come out below this, whatever the link.
  double floor = 0;
};

/// How links in like places were dimensioned: all alike, or each as wide as its hosts are many.
struct Design {
  double seconds = 0;
  bool follows_hosts = false;

  double for_hosts(double hosts) const { return follows_hosts ? seconds / hosts : seconds; }
};

/// Of the designs that some of `links` follow, the one that leaves the fewest exceptions. A link
/// that is too quick weighs more than one that is too slow, since no fault explains it.
Design likeliest_design(const std::vector<LinkFigure>& links);

}  // namespace mpitwin::diagnose
