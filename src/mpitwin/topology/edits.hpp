#pragma once

#include <set>
#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// The keys that change the platform and not the scenario: counts such as `racks`, a fabric's
/// `routing` and `fail`, and `LEVEL.bandwidth` or `LEVEL.latency`; docs/sweeps.md lists them.
/// `platform.` may precede them, and `_` may stand for the dot.
namespace mpitwin::topology {

bool is_platform_key(const std::string& key);

/// Applies each `key=value` in turn. Throws InputError.
void edit_platform(Topology& platform, const std::vector<std::string>& edits);

/// A link's `value` has its unit, or is a factor such as "0.5x". Throws InputError.
void edit_platform(Topology& platform, const std::string& key, const std::string& value);

/// Those that a `LEVEL.bandwidth` or `LEVEL.latency` changes. Throws InputError if there are none.
std::set<LinkId> links_of_key(const Topology& platform, const std::string& whole_key);

}  // namespace mpitwin::topology
