#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mpitwin/topology/fabric/fabric.hpp"
#include "mpitwin/topology/generate.hpp"

/// The readers and writers behind read.hpp and write.hpp.
namespace mpitwin::topology {

Topology read_simgrid(std::string_view text, Findings& findings);
Topology read_dot(std::string_view text, Findings& findings);
Topology read_slurm(std::string_view text, Findings& findings);
Topology read_slurm_yaml(std::string_view text, Findings& findings);
Topology read_ibnetdiscover(std::string_view text, Findings& findings);
/// The output of `ibnetdiscover -p`.
Topology read_ib_ports(std::string_view text, Findings& findings);
Topology read_iblinkinfo(std::string_view text, Findings& findings);
Topology read_host_file(std::string_view text, Findings& findings);

bool looks_like_dot(std::string_view text);
bool looks_like_slurm(std::string_view text);
bool looks_like_slurm_yaml(std::string_view text);
bool looks_like_ibnetdiscover(std::string_view text);
bool looks_like_ib_ports(std::string_view text);
bool looks_like_iblinkinfo(std::string_view text);

std::string to_dot(const Topology& topology);
std::string to_slurm(const Topology& topology);
std::string to_host_file(const Topology& topology);

/// Collects the devices and cables of a format that has no routes.
class Cabling {
 public:
  explicit Cabling(Findings& findings) : findings_(findings) {}

  /// The host of this name, added if it is new.
  Fabric::Node host(const std::string& name, std::size_t line);
  bool has_host(const std::string& name) const { return hosts_.contains(name); }
  Host& details(Fabric::Node node) { return topology_.host(fabric.devices[at(node)].host); }

  /// Counts the hosts of a list before they are added, so that too many are refused at once.
  void announce_hosts(std::size_t count, std::size_t line);

  /// Values that are left out are assumed.
  void connect(Fabric::Node from, Fabric::Node to, std::size_t line,
               std::optional<double> bandwidth = {}, std::optional<double> latency = {});

  Topology finish() &&;

  Fabric fabric;
  /// The file lists every cable, so that a network that is no tree keeps its graph.
  bool lists_cables = true;

 private:
  LinkId add_link(std::optional<double> bandwidth, std::optional<double> latency);

  Findings& findings_;
  Topology topology_;
  std::size_t announced_ = 0;
  std::unordered_map<std::string, Fabric::Node> hosts_;
  std::vector<LinkId> with_bandwidth_;
  std::vector<LinkId> with_latency_;
};

/// The network of `fabric`'s own switches and cables, over the hosts and hierarchy of `arranged`;
/// `groups` are from `arrange`. Empty if its parts are not joined, or it is a tree after all.
std::optional<Topology> graph_of_fabric(const Fabric& fabric, const std::vector<SwitchId>& groups,
                                        const Topology& arranged);

void remark_on_assumed_values(const Topology& topology, Findings& findings);

/// `as_tree`, told whether uplinks lie side by side or in a row. It adds none where there is none.
Topology with_single_uplinks(const Topology& topology, bool are_parallel);

/// One fat pipe for all hosts.
void add_loopback(Topology& topology, LinkValues values);

/// Exact, and in the unit that reads best: "200Mbps", "5us", "1Gf".
std::string bandwidth_text(double bytes_per_second);
std::string latency_text(double seconds);
std::string speed_text(double flops);

}  // namespace mpitwin::topology
