#include <fmt/core.h>

#include <utility>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"

namespace mpitwin::topology {

void remark_on_assumed_values(const Topology& topology, Findings& findings) {
  if (topology.bandwidths_assumed) {
    findings.remark(0, "a cable whose bandwidth the file does not give is assumed to carry " +
                           format_rate(assumed_link.bandwidth));
  }
  if (topology.latencies_assumed) {
    findings.remark(0, "a cable whose latency the file does not give is assumed to take " +
                           format_seconds(assumed_link.latency));
  }
}

Fabric::Node Cabling::host(const std::string& name, std::size_t line) {
  const auto [entry, is_new] = hosts_.emplace(name, none);
  if (!is_new) return entry->second;
  if (count_of(hosts_) > limits::hosts)
    findings_.stop(line, fmt::format("there are more than {} hosts", limits::hosts));
  return entry->second = fabric.add_host(topology_, topology_.add_host({.name = name}), line);
}

void Cabling::announce_hosts(std::size_t count, std::size_t line) {
  announced_ += count;
  if (announced_ > limits::hosts)
    findings_.stop(line, fmt::format("the lists name more than {} hosts", limits::hosts));
}

LinkId Cabling::add_link(std::optional<double> bandwidth, std::optional<double> latency) {
  topology_.bandwidths_assumed |= !bandwidth;
  topology_.latencies_assumed |= !latency;
  if (bandwidth) with_bandwidth_.push_back(count_of(topology_.links()));
  if (latency) with_latency_.push_back(count_of(topology_.links()));
  return topology_.add_link({.bandwidth = bandwidth.value_or(assumed_link.bandwidth),
                             .latency = latency.value_or(assumed_link.latency)});
}

void Cabling::connect(Fabric::Node from, Fabric::Node to, std::size_t line,
                      std::optional<double> bandwidth, std::optional<double> latency) {
  if (count_of(fabric.cables) == most_cables)
    findings_.stop(line, fmt::format("there are more than {} cables", most_cables));
  fabric.connect(from, to, {{add_link(bandwidth, latency)}}, line);
}

Topology Cabling::finish() && {
  fabric.assume_link = [this] { return add_link({}, {}); };
  std::vector<SwitchId> groups;
  const bool is_tree = arrange(fabric, topology_, findings_, &groups);
  if (topology_.bandwidths_assumed) {
    for (const LinkId id : with_bandwidth_) topology_.link(id).props[stated_bandwidth_prop] = "yes";
  }
  if (topology_.latencies_assumed) {
    for (const LinkId id : with_latency_) topology_.link(id).props[stated_latency_prop] = "yes";
  }
  remark_on_assumed_values(topology_, findings_);
  if (auto graph =
          is_tree || !lists_cables ? std::nullopt : graph_of_fabric(fabric, groups, topology_)) {
    findings_.remark(0, is_adaptive(*graph)
                            ? "this is not a tree, and its hosts have several rails: traffic is "
                              "taken to spread evenly over parallel cables"
                            : "this is not a tree, and the file has no routes: they are taken to "
                              "be static and shortest, and spread by their receivers");
    return std::move(*graph);
  }
  if (!is_tree) {
    findings_.remark(0,
                     "this is not a tree: parallel cables become one link of their summed "
                     "bandwidth, as if traffic spread evenly over them");
  }
  Topology tree = with_single_uplinks(topology_, !is_tree);
  add_loopback(tree, assumed_loopback);
  return tree;
}

}  // namespace mpitwin::topology
