#pragma once

#include <string>
#include <vector>

namespace mpitwin::simulator {

/// Before the network's hooks are installed: follows the job on `hosts`, one a rank.
void watch_where_time_goes(const std::vector<std::string>& hosts);

/// If it was followed: on standard error, `marker` and then a result with its tables, as JSON.
void print_breakdown(const std::string& marker);

}  // namespace mpitwin::simulator
