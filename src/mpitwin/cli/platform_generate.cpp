#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/cli/platform.hpp"

namespace mpitwin::cli {
namespace {

struct GenerateArguments {
  std::string out;
  std::string format;
  std::string bandwidth;
  std::string latency;
  int cores = 1;

  int hosts = 16;
  int racks = 2;
  int hosts_per_rack = 4;
  std::string uplink_bandwidth;
  std::string uplink_latency;
  std::string children = "4,4";
  std::string parents;
  std::string cables;
  std::string dimensions = "4,4,4";
  topology::Dragonfly dragonfly{.groups = 4, .chassis = 2, .routers = 4, .hosts = 2};
};

std::vector<int> generated_counts(std::string list, const char* option) {
  std::ranges::replace(list, 'x', ',');
  std::vector<int> counts;
  for (const std::string_view text : split(list, ',')) {
    const auto count = parse_count(text, limits::hosts);
    if (!count)
      throw InputError(
          fmt::format("{} takes counts from 1 to {}, such as 4,4", option, limits::hosts));
    counts.push_back(*count);
  }
  return counts;
}

/// Unless told otherwise, a switch has as many links up as down.
topology::Topology generate_fat_tree(const GenerateArguments& arguments,
                                     const topology::Hardware& hardware) {
  std::vector<topology::FatTreeLevel> levels;
  for (const int children : generated_counts(arguments.children, "--children"))
    levels.push_back(
        {.children = children, .parents = levels.empty() ? 1 : levels.back().children});
  const auto set = [&levels](int topology::FatTreeLevel::*field, const std::string& list,
                             const char* option) {
    if (list.empty()) return;
    const std::vector<int> counts = generated_counts(list, option);
    if (counts.size() != levels.size())
      throw InputError(fmt::format("{} needs a count for each of the {} levels of --children",
                                   option, levels.size()));
    for (std::size_t level = 0; level < levels.size(); ++level)
      levels[level].*field = counts[level];
  };
  set(&topology::FatTreeLevel::parents, arguments.parents, "--parents");
  set(&topology::FatTreeLevel::cables, arguments.cables, "--cables");
  return topology::fat_tree(levels, hardware);
}

using Generator = topology::Topology (*)(const GenerateArguments&, const topology::Hardware&);

ExitStatus generate_platform(const GenerateArguments& arguments, Generator generator) {
  const topology::Topology cluster = generator(
      arguments,
      {.link = link_values_or(arguments.bandwidth, arguments.latency, topology::assumed_link),
       .cores = arguments.cores});
  if (arguments.out.empty())
    save_topology(cluster, "/dev/stdout", arguments.format.empty() ? "xml" : arguments.format);
  else
    save_topology(cluster, arguments.out, arguments.format);
  return exit_done;
}

}  // namespace

void add_platform_generate(Command& platform) {
  auto arguments = std::make_shared<GenerateArguments>();
  Command generate = platform.subcommand(
      "generate", "Write a regular cluster",
      "mpitwin platform generate racks --racks 8 --hosts-per-rack 32 --out cluster.xml");
  const auto add = [&](const char* name, const char* summary, const char* example,
                       Generator generator) {
    Command command = generate.subcommand(
        name, summary,
        fmt::format("mpitwin platform generate {} {} --out cluster.xml", name, example));
    command
        .optional("--out", arguments->out,
                  fmt::format("{} (XML on standard output)", topology_out_help))
        .optional("--format", arguments->format, topology_format_help)
        .optional("--bandwidth", arguments->bandwidth, "Of one cable (100Gbps)")
        .optional("--latency", arguments->latency, "Of one cable (1us)")
        .optional("--cores", arguments->cores, "Of one host")
        .action([arguments, generator] { return generate_platform(*arguments, generator); });
    return command;
  };

  add("flat", "Hosts on one switch", "--hosts 64", [](const auto& given, const auto& hardware) {
    return topology::flat(given.hosts, hardware);
  }).optional("--hosts", arguments->hosts, "How many");
  add("racks", "Racks under one core switch",
      "--racks 8 --hosts-per-rack 32 --uplink-bandwidth 800Gbps",
      [](const auto& given, const auto& hardware) {
        return topology::racks(
            given.racks, given.hosts_per_rack, hardware,
            link_values_or(given.uplink_bandwidth, given.uplink_latency, hardware.link));
      })
      .optional("--racks", arguments->racks, "How many")
      .optional("--hosts-per-rack", arguments->hosts_per_rack, "How many")
      .optional("--uplink-bandwidth", arguments->uplink_bandwidth,
                "Of a rack's uplink (as a host's)")
      .optional("--uplink-latency", arguments->uplink_latency, "Of a rack's uplink (as a host's)");
  add("fat-tree", "A fat tree; each list has a count for each level, from the hosts up",
      "--children 16,8 --parents 1,4", generate_fat_tree)
      .optional("--children", arguments->children, "Below each switch")
      .optional("--parents", arguments->parents,
                "Above each host or switch (enough for full bandwidth)")
      .optional("--cables", arguments->cables, "Between a child and a parent (1)");
  add("torus", "A torus", "--dimensions 8,8,4", [](const auto& given, const auto& hardware) {
    return topology::torus(generated_counts(given.dimensions, "--dimensions"), hardware);
  }).optional("--dimensions", arguments->dimensions, "Hosts along each");
  topology::Dragonfly& size = arguments->dragonfly;
  add("dragonfly", "Groups of chassis of routers", "--groups 4 --chassis 2 --routers 8",
      [](const auto& given, const auto& hardware) {
        return topology::dragonfly(given.dragonfly, hardware);
      })
      .optional("--groups", size.groups, "At most as many as --routers")
      .optional("--chassis", size.chassis, "In a group")
      .optional("--routers", size.routers, "In a chassis")
      .optional("--hosts-per-router", size.hosts, "How many")
      .optional("--group-cables", size.group_cables, "Between two groups")
      .optional("--chassis-cables", size.chassis_cables, "Between two chassis' like routers")
      .optional("--router-cables", size.router_cables, "Between two routers of a chassis");
}

}  // namespace mpitwin::cli
