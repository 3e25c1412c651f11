#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpitwin/topology/edits.hpp"

namespace mpitwin::launch {

using topology::edit_platform;
using topology::is_platform_key;

/// Moves those `key=value` out of `settings` that edit the platform, keeping their order.
std::vector<std::string> take_platform_edits(std::vector<std::string>& settings);

/// For each edit of links, as `key=value`, what they are on the edited `platform`, such as
/// "24 GB/s, 4:1, assumed". The last word is left out where there is no twin to tell.
std::map<std::string, std::string> describe_edited_links(const topology::Topology& platform,
                                                         const std::vector<std::string>& edits);

}  // namespace mpitwin::launch
