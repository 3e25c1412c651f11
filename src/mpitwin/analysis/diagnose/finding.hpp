#pragma once

#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/survey/fabric.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::diagnose {

enum class Fault {
  slow_host,
  slow_uplink,
  slow_switch,
  slow_pair,
  heavy_tail,
  corruption,
  miscabled
};

/// "slow_host" and so on.
std::string name_of(Fault fault);

struct Finding {
  Fault fault = Fault::slow_host;
  /// The host, the switch, or a pair's two hosts.
  std::vector<std::string> culprits;
  /// Switches whose uplinks carried exactly the same pairs, and so may be the cause instead.
  std::vector<std::string> alternatives;
  /// The hosts that it is or has below it: the rows of the matrix that it explains.
  std::vector<std::string> hosts;
  /// Where it shows most: at this size, `measured` seconds in place of `expected`. For corruption
  /// `measured` counts wrong bits, and `expected` is zero.
  Bytes bytes = 0;
  double measured = 0;
  double expected = 0;
  /// How many pairs bear it out.
  int pairs = 0;
  /// For people.
  std::string evidence;

  /// The same fault in the same place, whatever its size.
  bool is_same(const Finding& other) const {
    return fault == other.fault && culprits == other.culprits;
  }
};

/// A finding that names this host or switch, or this pair, with no evidence yet.
Finding blame(const Fabric& fabric, Fault fault, int element);
Finding blame(const Fabric& fabric, Fault fault, Meeting hosts);

/// "slow host node-7", "slow uplink rack-0 or rack-1"
std::string headline(const Finding& finding);
/// The headline and the evidence, on one line.
std::string describe(const Finding& finding);

}  // namespace mpitwin::diagnose
