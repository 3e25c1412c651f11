#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/backends/options.hpp"

/// What Slurm says about the allocation that this process runs in.
namespace mpitwin::launch::slurm {

bool in_allocation();

/// Its nodes, with a slot for each core: Slurm's CPUs may be hardware threads.
std::vector<Candidate> allocated_hosts();

/// The cluster's switches, as `scontrol show topology` prints them; empty if none are configured.
std::string topology_text();

/// What `scontrol show config` says of `name`; nothing if it does not.
std::optional<std::string> setting(const std::string& name);

/// The time that the allocation has left, where Slurm tells (since 23.02).
std::optional<double> seconds_left();

/// "4(x2),8" is 4, 4, 8.
std::vector<int> expand_counts(std::string_view counts);

}  // namespace mpitwin::launch::slurm
