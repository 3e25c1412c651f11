#pragma once

#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// The options under which stock smpirun gives latency + (size + 16) / bandwidth.
Props exact_config();

/// The name of this option that SimGrid 3.32 to 4.1 all take, for one of any version.
std::string common_option_name(const std::string& name, std::string_view value);

/// What gives stock smpirun, whose own collectives are linear, algorithms like a real library's. A
/// written platform lists those that it sets in `stand_ins_prop`, as NAME:VALUE, so that they do
/// not pass for its author's choice.
Props stand_in_options();
inline constexpr const char* stand_ins_prop = "mpitwin/for_stock_smpirun";

/// A platform for SimGrid 3.32 that `parse` reads back with its names, values and props. Options
/// that `config` lacks are taken from `exact_config`.
///
/// In a tree, each switch is a zone of its name and links keep their names. A regular fat tree,
/// torus or dragonfly is a `<cluster>`. For other wired networks see simgrid/stored_mesh.hpp. The
/// rest are a table of all routes, which is refused (InputError) past `most_tabulated_hosts`.
std::string to_simgrid_xml(const Topology& topology);
inline constexpr int most_tabulated_hosts = 512;

enum class Format { simgrid_xml, dot, slurm, host_file };

/// By extension: .xml, .dot or .gv, .conf; anything else is a host file.
Format format_for(const std::string& path);
std::string to_text(const Topology& topology, Format format);
/// What `to_text` cannot express of this topology, a sentence each.
std::vector<std::string> losses(const Topology& topology, Format format);

}  // namespace mpitwin::topology
