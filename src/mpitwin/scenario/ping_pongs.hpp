#pragma once

#include <string>
#include <utility>
#include <vector>

#include "mpitwin/results/result.hpp"
#include "mpitwin/scenario/settings.hpp"

namespace mpitwin::scenario {

/// The two ranks of a `ping_pong`; none if no two lie at the level that it asks for. `hosts` has
/// the host of each rank.
std::vector<int> read_pair(Keys& keys, const std::vector<std::string>& hosts);

/// The hosts between which the scenario of `result` played each of its ping-pongs.
std::vector<std::pair<std::string, std::string>> ping_pong_hosts(
    const results::Result& result, const std::vector<std::string>& hosts, const std::string& file);

}  // namespace mpitwin::scenario
