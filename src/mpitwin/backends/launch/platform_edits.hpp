#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

/// The keys that change the platform and not the scenario: `racks`, `hosts_per_rack`, and
/// `LEVEL.bandwidth` or `LEVEL.latency`; docs/sweeps.md lists the levels. `platform.` may precede
/// them, and `_` may stand for the dot.
namespace mpitwin::launch {

bool is_platform_key(const std::string& key);

/// Moves those `key=value` out of `settings` that edit the platform, keeping their order.
std::vector<std::string> take_platform_edits(std::vector<std::string>& settings);

/// Applies each `key=value` in turn. Throws InputError.
void edit_platform(topology::Topology& platform, const std::vector<std::string>& edits);

/// A link's `value` has its unit, or is a factor such as "0.5x". Throws InputError.
void edit_platform(topology::Topology& platform, const std::string& key, const std::string& value);

/// For each edit of links, as `key=value`, what they are on the edited `platform`, such as
/// "24 GB/s, 4:1, assumed". The last word is left out where there is no twin to tell.
std::map<std::string, std::string> describe_edited_links(const topology::Topology& platform,
                                                         const std::vector<std::string>& edits);

}  // namespace mpitwin::launch
