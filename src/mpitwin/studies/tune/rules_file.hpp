#pragma once

#include <map>
#include <span>
#include <string>

#include "mpitwin/twin/collective_rules.hpp"

/// The files that the libraries load. Rules come by ranks, then by collective, and then by size.
namespace mpitwin::tune {

/// For the component `tuned` of Open MPI 4.1 and 5.0.
std::string open_mpi_rules_file(std::span<const twin::Departure> rules);

/// MPICH's selection file replaces all its defaults, so it restates them. `library` is a version
/// text, and `nodes` gives the hosts of each number of ranks.
std::string mpich_selection_file(std::span<const twin::Departure> rules, const std::string& library,
                                 const std::map<int, int>& nodes);

/// The lines for a shell that make `library` load the file at `path`.
std::string export_lines(const std::string& library, const std::string& path);

}  // namespace mpitwin::tune
