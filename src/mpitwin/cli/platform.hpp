#pragma once

#include <string>

#include "mpitwin/cli/command.hpp"
#include "mpitwin/topology/generate.hpp"

/// What the commands `platform` and `model` share.
namespace mpitwin::cli {

inline constexpr const char* topology_out_help =
    "*.xml, *.dot, *.conf (Slurm), or else a host file";
inline constexpr const char* topology_format_help =
    "xml, dot, slurm or hostfile, whatever --out is called";

/// These tell standard error what was assumed or lost. An empty `format` goes by the extension.
topology::Topology load_topology_and_remark(const std::string& path);
void save_topology(const topology::Topology& cluster, const std::string& path,
                   const std::string& format);

/// The options' values, or `otherwise` where they were not given. Throws InputError.
topology::LinkValues link_values_or(const std::string& bandwidth, const std::string& latency,
                                    topology::LinkValues otherwise);

void add_platform_generate(Command& platform);

}  // namespace mpitwin::cli
