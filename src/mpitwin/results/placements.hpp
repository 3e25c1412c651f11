#pragma once

#include <string>
#include <vector>

#include "mpitwin/results/result.hpp"

/// Where the ranks of each launch ran, if that was drawn for each. `Provenance::hosts` is then only
/// the first launch's.
namespace mpitwin::results {

/// Keeps the hosts of a single launch in a table, which `add_launch` carries along.
void record_placement(Result& launch);

/// For each launch, the host of each rank; empty if all launches had `provenance.hosts`.
std::vector<std::vector<std::string>> placements_of(const Result& result);

/// The hosts of all launches, each once, in the order of their first use.
std::vector<std::string> hosts_used(const Result& result);

}  // namespace mpitwin::results
