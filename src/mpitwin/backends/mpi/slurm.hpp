#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/backends/options.hpp"

/// What Slurm says about the allocation that this process runs in.
namespace mpitwin::launch::slurm {

bool in_allocation();

/// Its nodes, with a slot for each CPU.
std::vector<Candidate> allocated_hosts();

/// The cluster's switches, as `scontrol show topology` prints them; empty if none are configured.
std::string topology_text();

/// "4(x2),8" is 4, 4, 8.
std::vector<int> expand_counts(std::string_view counts);

}  // namespace mpitwin::launch::slurm
