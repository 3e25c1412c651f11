#include "mpitwin/cli/platform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <utility>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/tabular.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/plan/pairs/allocation.hpp"
#include "mpitwin/report/figures/fabric_drawing.hpp"
#include "mpitwin/report/platform_text.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/edits.hpp"
#include "mpitwin/topology/host_list.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::cli {
namespace {

struct PlatformArguments {
  std::string file;
  std::string out;
  std::string format;
  std::string from;
  std::string to;
  std::vector<std::string> sizes;
  std::string bandwidth;
  std::string latency;
  std::vector<std::string> edits;
  std::string hosts;
};

topology::Topology edited(topology::Topology cluster, const PlatformArguments& arguments) {
  topology::edit_platform(cluster, arguments.edits);
  return cluster;
}

ExitStatus check_platform(const PlatformArguments& arguments) {
  using Severity = topology::Finding::Severity;
  const auto [findings, cluster] = topology::inspect(read_file(arguments.file), arguments.file);
  for (const topology::Finding& finding : findings) {
    const char* const label = finding.severity == Severity::remark ? "note: " : "error: ";
    fmt::print("{}\n", located(finding.where, label + finding.text));
  }
  if (!cluster) return exit_no;
  if (const auto fault = report::fault_in_twin(*cluster)) {
    fmt::print("{}\n", located({arguments.file}, "error: " + *fault));
    return exit_no;
  }
  fmt::print("{}\n", report::summary(*cluster));
  if (std::ranges::count(findings, Severity::repaired, &topology::Finding::severity) == 0)
    return exit_done;
  fmt::print(
      "mpitwin can use this file as the errors say; `platform convert` writes it as it is read\n");
  return exit_no;
}

ExitStatus list_hosts(const PlatformArguments& arguments) {
  const topology::Topology cluster = edited(topology::load(arguments.file), arguments);
  for (const topology::Host& host : cluster.hosts()) fmt::print("{}\n", host.name);
  return exit_done;
}

ExitStatus show_route(const PlatformArguments& arguments) {
  const topology::Topology cluster = edited(load_topology_and_remark(arguments.file), arguments);
  fmt::print("{}", report::describe_route(cluster, cluster.host_named(arguments.from),
                                          cluster.host_named(arguments.to),
                                          sizes_or(arguments.sizes, {8, MiB})));
  return exit_done;
}

/// Scaled rather than set, since a link may stand for several cables.
void replace_assumed_values(topology::Topology& cluster, const PlatformArguments& arguments) {
  if ((!arguments.bandwidth.empty() && !cluster.bandwidths_assumed) ||
      (!arguments.latency.empty() && !cluster.latencies_assumed))
    throw InputError({arguments.file},
                     "gives its own values, which --bandwidth and --latency do not replace");
  const topology::LinkValues cable =
      link_values_or(arguments.bandwidth, arguments.latency, topology::assumed_link);
  for (topology::LinkId id = 0; id < count_of(cluster.links()); ++id) {
    if (id == cluster.host(0).loopback || topology::cable_behind(cluster, id) != id) continue;
    topology::Link& link = cluster.link(id);
    if (has_assumed_bandwidth(cluster, link))
      link.bandwidth *= cable.bandwidth / topology::assumed_link.bandwidth;
    if (has_assumed_latency(cluster, link) && !arguments.latency.empty())
      link.latency = cable.latency;
  }
  topology::refresh_pools(cluster);
  for (const std::string& given : {arguments.bandwidth, arguments.latency}) {
    if (!given.empty())
      fmt::print(stderr, "mpitwin: {} takes the place of that assumption\n", given);
  }
  cluster.bandwidths_assumed &= arguments.bandwidth.empty();
  cluster.latencies_assumed &= arguments.latency.empty();
}

ExitStatus convert_platform(const PlatformArguments& arguments) {
  topology::Topology cluster = load_topology_and_remark(arguments.file);
  replace_assumed_values(cluster, arguments);
  save_topology(edited(std::move(cluster), arguments), arguments.out, arguments.format);
  return exit_done;
}

ExitStatus draw_platform(const PlatformArguments& arguments) {
  require_output(arguments.out, {arguments.file});
  const topology::Topology cluster = edited(topology::load(arguments.file), arguments);
  const std::string title =
      fmt::format("{}: {}", std::filesystem::path(arguments.file).filename().string(),
                  report::summary(cluster));
  write_file(arguments.out, report::draw_network(cluster, title));
  return exit_done;
}

/// Returns whether they determine every class.
bool print_coverage(std::FILE* stream, const topology::Topology& cluster,
                    const std::vector<topology::HostId>& hosts) {
  const std::vector<plan::ClassCoverage> classes = plan::coverage_by(cluster, hosts);
  std::vector<Row> rows{{"class", "links", "latency", "capacity"}};
  for (const plan::ClassCoverage& each : classes) {
    rows.push_back({each.name, std::to_string(each.links),
                    each.has_latency ? "determined" : "undetermined",
                    each.flows < each.flows_wanted
                        ? fmt::format("undetermined: {} of the {} flows wanted on one link",
                                      each.flows, each.flows_wanted)
                    : each.can_be_filled ? "determined"
                                         : "a lower bound, as with any hosts"});
  }
  fmt::print(stream, "{}", to_aligned_text(rows));
  return std::ranges::all_of(classes, &plan::ClassCoverage::is_determined);
}

ExitStatus plan_allocation(const PlatformArguments& arguments) {
  const topology::Topology cluster = edited(topology::load(arguments.file), arguments);
  if (cluster.hosts().size() < 2) throw InputError({arguments.file}, "has only one host");
  const auto list_of = [&cluster](const std::vector<topology::HostId>& hosts) {
    return topology::compress_host_list(
        transformed(hosts, [&cluster](topology::HostId id) { return cluster.host(id).name; }));
  };
  if (arguments.hosts.empty()) {
    const std::vector<topology::HostId> hosts = plan::hosts_to_allocate(cluster);
    print_coverage(stderr, cluster, hosts);
    fmt::print(stderr, "with these {} of {} hosts:\n", hosts.size(), cluster.hosts().size());
    fmt::print("{}\n", list_of(hosts));
    return exit_done;
  }
  const auto at_hand =
      transformed(topology::expand_host_list(arguments.hosts),
                  [&cluster](const std::string& name) { return cluster.host_named(name); });
  if (print_coverage(stdout, cluster, at_hand)) return exit_done;
  fmt::print("these would determine all: {}\n", list_of(plan::hosts_to_allocate(cluster)));
  return exit_no;
}

}  // namespace

topology::Topology load_topology_and_remark(const std::string& path) {
  topology::Topology cluster = topology::load(path);
  for (const std::string& remark : cluster.remarks) fmt::print(stderr, "mpitwin: {}\n", remark);
  return cluster;
}

void save_topology(const topology::Topology& cluster, const std::string& path,
                   const std::string& format) {
  using topology::Format;
  const std::map<std::string, Format> formats{{"", topology::format_for(path)},
                                              {"xml", Format::simgrid_xml},
                                              {"dot", Format::dot},
                                              {"slurm", Format::slurm},
                                              {"hostfile", Format::host_file}};
  const auto chosen = formats.find(lower_case(format));
  if (chosen == formats.end()) throw InputError("--format is xml, dot, slurm or hostfile");
  write_file(path, topology::to_text(cluster, chosen->second));
  for (const std::string& loss : topology::losses(cluster, chosen->second))
    fmt::print(stderr, "mpitwin: {}: {}\n", path, loss);
}

topology::LinkValues link_values_or(const std::string& bandwidth, const std::string& latency,
                                    topology::LinkValues otherwise) {
  const auto rate = bandwidth.empty() ? otherwise.bandwidth : parse_rate(bandwidth);
  const auto seconds = latency.empty() ? otherwise.latency : parse_seconds(latency);
  if (!rate || *rate <= 0)
    throw InputError(fmt::format("'{}' is not a bandwidth, such as 100Gbps", bandwidth));
  if (!seconds) throw InputError(fmt::format("'{}' is not a latency, such as 1us", latency));
  return {*rate, *seconds};
}

void add_platform(Command& root) {
  auto arguments = std::make_shared<PlatformArguments>();
  Command platform =
      root.subcommand("platform", "Check, inspect, convert, draw and generate topologies",
                      "mpitwin platform convert topology.conf --out cluster.xml");
  const auto add = [&](const char* name, const char* summary, const std::string& example,
                       ExitStatus (*action)(const PlatformArguments&)) {
    Command command =
        platform.subcommand(name, summary, fmt::format("mpitwin platform {} {}", name, example));
    command
        .required("FILE", arguments->file,
                  "SimGrid XML, DOT, Slurm's topology, InfiniBand tools' output or a host file")
        .action(action, arguments);
    if (action != check_platform)
      command.optional("--set", arguments->edits, "An edit as for sweep, such as spines=2");
    return command;
  };
  add("check", "List a file's errors by line; exit 1 if it has any", "topology.conf",
      check_platform);
  add("hosts", "Print the hosts in the order that ranks fill them", "cluster.xml", list_hosts);
  add("route", "Print each link between two hosts, and the predicted time",
      "cluster.xml node-0 node-5 --size 64KiB", show_route)
      .required("A", arguments->from, "The sending host")
      .required("B", arguments->to, "The receiving host")
      .optional("--size", arguments->sizes, "Message sizes (8,1MiB)");
  add("convert", "Write a topology in another format, and say what is lost",
      "topology.conf --bandwidth 200Gbps --out cluster.xml", convert_platform)
      .required("--out", arguments->out, topology_out_help)
      .optional("--format", arguments->format, topology_format_help)
      .optional("--bandwidth", arguments->bandwidth, "Of one cable, if the file gives none")
      .optional("--latency", arguments->latency, "Of one cable, if the file gives none");
  add("draw", "Draw the switches and cables as SVG", "cluster.xml --out cluster.svg", draw_platform)
      .required("--out", arguments->out, "The picture");
  add("allocation", "Name few hosts that determine every class of link, as a Slurm host list",
      "cluster.xml --hosts 'n[01-08,17]'", plan_allocation)
      .optional("--hosts", arguments->hosts,
                "Say what this Slurm host list leaves undetermined, and exit 1 if anything");
  add_platform_generate(platform);
}

}  // namespace mpitwin::cli
