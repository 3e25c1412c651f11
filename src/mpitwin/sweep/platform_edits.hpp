#pragma once

#include <string>

#include "mpitwin/topology/topology.hpp"

/// The keys that change the platform and not the scenario: `racks`, `hosts_per_rack`, and
/// `LEVEL.bandwidth` or `LEVEL.latency`; docs/sweeps.md lists the levels. `platform.` may precede
/// them, and `_` may stand for the dot.
namespace mpitwin::sweep {

bool is_platform_key(const std::string& key);

/// A link's `value` has its unit, or is a factor such as "0.5x". Throws InputError.
void edit_platform(topology::Topology& platform, const std::string& key, const std::string& value);

}  // namespace mpitwin::sweep
