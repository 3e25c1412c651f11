#pragma once

#include <string>
#include <vector>

/// What `exec` and `replay` ask of a simulation beside running it, by the options of trace/signals.
namespace mpitwin::simulator {

void declare_study_options();

/// Before the network's hooks are installed: sets up the breakdown and the neighbour, if they are
/// asked for. Returns `hosts`, and then those of the neighbour's ranks. Reports begin with
/// `marker`.
std::vector<std::string> prepare_study(std::vector<std::string> hosts, const std::string& marker);

}  // namespace mpitwin::simulator
