#pragma once

#include <set>
#include <string>
#include <vector>

#include "mpitwin/backends/sim/collectives/operation.hpp"

/// The simulated MPI library: what decides on a collective's algorithm.
namespace mpitwin::simulator::collectives {

/// Once the platform is loaded: takes over each collective for which no SimGrid option names an
/// algorithm. `hosts` has one name a rank, and `settings` are those of the command line.
void install(const twin::Twin& twin, const std::vector<std::string>& hosts,
             const std::vector<std::string>& settings);

/// An operation with its algorithm and seats, and as yet without data. `bytes` is what the rules go
/// by.
Operation decide(plan::collectives::Call call, Bytes bytes, int root, MPI_Comm comm);

/// The next call of `decide` is for a vector or non-blocking collective, which a site's rules do
/// not reach.
void pass_over_rules();

/// "allreduce: ring" for each algorithm that has run on more than two ranks.
const std::set<std::string>& algorithms_run();

}  // namespace mpitwin::simulator::collectives
