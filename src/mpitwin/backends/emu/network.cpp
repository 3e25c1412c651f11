#include "mpitwin/backends/emu/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/reshape.hpp"

namespace mpitwin::emulation {
namespace {

using topology::none;
using topology::Sharing;
using topology::Topology;

/// What one core carries, MPI's own work included, while the shapers stay accurate.
constexpr double rate_per_core = 100e6;
/// However many cores there are, one at a time serves a link.
constexpr double fastest_host_link = 50e6;
constexpr double slowest_link = 10e3;
/// A link this much faster than all the CPUs is never a bottleneck, and needs no rate.
constexpr double ample = 10;
/// Crossing a namespace takes about this long anyway.
constexpr double shortest_delay = 5e-6;
/// Eight frames, as the kernel counts them. TCP acknowledges full frames in pairs, so with an odd
/// number a flow's share of a link would depend on the size of its messages.
constexpr Bytes smallest_window = 76 * KiB;
constexpr std::size_t longest_host_name = 64;

std::set<topology::HostId> hosts_to_build(const Topology& tree,
                                          const std::vector<std::string>& names) {
  std::set<topology::HostId> hosts;
  for (const std::string& name : names) hosts.insert(tree.host_named(name));
  if (count_of(hosts) > most_hosts) {
    throw InputError(fmt::format("the job has {} hosts, and at most {} can be emulated",
                                 hosts.size(), most_hosts));
  }
  if (count_of(tree.hosts()) <= most_hosts_built_whole) {
    for (int id = 0; id < count_of(tree.hosts()); ++id) hosts.insert(id);
  }
  return hosts;
}

/// Copies hosts of a tree, and the switches above them, at the platform's own rates.
class NodeCopier {
 public:
  explicit NodeCopier(const Topology& tree) : tree_(tree), node_of_(tree.switches().size(), none) {}

  void add_host(const topology::Host& host) {
    if (host.name.size() > longest_host_name) {
      throw InputError(fmt::format("cannot emulate host '{}': Linux allows a name of {} bytes",
                                   host.name, longest_host_name));
    }
    ++hosts_;
    add({.name = host.name,
         .alias = launchers_accept(host.name) ? host.name : fmt::format("mpitwin-host{}", hosts_),
         .address = fmt::format("10.0.0.{}", hosts_),
         .parent = add_switch(host.parent)},
        host.uplinks);
  }

  std::vector<Node> nodes;
  std::set<Sharing> sharings;

 private:
  int add_switch(topology::SwitchId id) {
    if (id == none) return none;
    if (node_of_[at(id)] != none) return node_of_[at(id)];
    const topology::Switch& original = tree_.switch_at(id);
    Node node{.name = original.name,
              .alias = fmt::format("mpitwin-switch{}", id),
              .parent = add_switch(original.parent)};
    // A fat pipe limits each flow but not their sum.
    if (original.backbone != none && tree_.link(original.backbone).sharing != Sharing::fat_pipe)
      node.backbone_rate = tree_.link(original.backbone).bandwidth;
    add(std::move(node), original.uplinks);
    return node_of_[at(id)] = count_of(nodes) - 1;
  }

  void add(Node node, const std::vector<topology::LinkId>& uplinks) {
    if (!uplinks.empty()) {
      const topology::Link& link = tree_.link(uplinks.front());
      node.rate = link.bandwidth;
      node.delay = link.latency;
      sharings.insert(link.sharing);
    }
    nodes.push_back(std::move(node));
  }

  const Topology& tree_;
  std::vector<int> node_of_;
  int hosts_ = 0;
};

/// The first of 1, 2, 5, 10, 20... that is at least `least`.
double round_factor(double least) {
  const double decade = std::pow(10, std::floor(std::log10(std::max(least, 1.0))));
  for (const double step : {1, 2, 5}) {
    if (step * decade >= least * (1 - 1e-9)) return step * decade;
  }
  return 10 * decade;
}

/// Only the fastest host counts, so that a planted fault does not change the factor.
double choose_slowdown(const Plan& plan, std::optional<double> asked) {
  double fastest = 0;
  int hosts = 0;
  for (const Node& node : plan.network.nodes) {
    if (!node.is_host()) continue;
    if (std::isfinite(node.rate)) fastest = std::max(fastest, node.rate);
    ++hosts;
  }
  const double limit = std::min(fastest_host_link, plan.capacity / hosts);
  const double needed = round_factor(fastest / limit);
  if (asked && fastest / *asked > limit * (1 + 1e-9)) {
    throw InputError(
        fmt::format("this machine carries {} hosts at {} each at most, and they would send {}: "
                    "use --emu slowdown={:g}, or leave it out",
                    hosts, format_rate(limit), format_rate(fastest / *asked), needed));
  }
  return asked.value_or(needed);
}

void slow_down(Plan& plan) {
  for (Node& node : plan.network.nodes) {
    for (double* rate : {&node.rate, &node.backbone_rate}) {
      *rate /= plan.slowdown;
      if (*rate > 0 && *rate < slowest_link) {
        throw InputError(fmt::format("the link of '{}' would carry {}; TCP needs {} or more",
                                     node.name, format_rate(*rate), format_rate(slowest_link)));
      }
      if (*rate > ample * plan.capacity) *rate = 0;
    }
    node.delay *= plan.slowdown;
    if (node.delay <= shortest_delay) node.delay = 0;
  }
}

std::vector<std::string> omissions_of(const Topology& platform, const std::set<Sharing>& sharings) {
  std::vector<std::string> omissions;
  if (!platform.is_tree())
    omissions.emplace_back("the platform is no tree: parallel paths became one link of their sum");
  if (sharings.contains(Sharing::shared))
    omissions.emplace_back("links that both directions share have their rate in each direction");
  if (sharings.contains(Sharing::fat_pipe))
    omissions.emplace_back("flows share the rate of a fat pipe, as of any other link");
  if (platform.bandwidths_assumed)
    omissions.emplace_back("the platform gives no bandwidths, so all links have an assumed one");
  return omissions;
}

[[noreturn]] void refuse_setting(std::string_view assignment, std::string_view expected) {
  throw InputError(fmt::format("--emu {}: expected {}", assignment, expected));
}

Bytes buffer_size(std::string_view assignment, std::string_view value) {
  const auto bytes = parse_bytes(value);
  if (!bytes || *bytes < 32 * KiB || *bytes > 256 * MiB)
    refuse_setting(assignment, "a size from 32KiB to 256MiB");
  return *bytes;
}

void assign(Settings& settings, std::string_view assignment) {
  const auto parts = split(assignment, '=');
  const std::string key = parts.size() == 2 ? lower_case(parts.front()) : "";
  const std::string_view value = parts.empty() ? "" : parts.back();
  if (key == "slowdown") {
    settings.slowdown = parse_number(value);
    if (settings.slowdown.value_or(0) < 1) refuse_setting(assignment, "a factor of 1 or more");
  } else if (key == "shaping") {
    settings.shaping = lower_case(value) == "on";
    if (!settings.shaping && lower_case(value) != "off") refuse_setting(assignment, "on or off");
  } else if (key == "queue") {
    settings.queue = buffer_size(assignment, value);
  } else if (key == "window") {
    settings.window = buffer_size(assignment, value);
  } else {
    refuse_setting(assignment, "slowdown=FACTOR, shaping=off, queue=SIZE or window=SIZE");
  }
}

}  // namespace

Settings parse_settings(const std::vector<std::string>& assignments) {
  Settings settings;
  for (const std::string& assignment : assignments) assign(settings, assignment);
  return settings;
}

bool launchers_accept(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
  };
  const std::string lower = lower_case(name);
  return std::ranges::all_of(name, is_plain) && std::isalpha(name[0]) != 0 &&
         !lower.starts_with("localhost") && !lower.starts_with("mpitwin-");
}

Plan plan_network(const Topology& platform, const std::vector<std::string>& hosts,
                  const Settings& settings, int cores) {
  const Topology tree = topology::as_tree(platform);
  NodeCopier copier(tree);
  for (const topology::HostId id : hosts_to_build(tree, hosts)) copier.add_host(tree.host(id));

  Plan plan{.network = {.nodes = std::move(copier.nodes),
                        .queue = settings.queue,
                        .window = settings.window},
            .capacity = rate_per_core * cores};
  if (settings.shaping) {
    plan.slowdown = choose_slowdown(plan, settings.slowdown);
    plan.omissions = omissions_of(platform, copier.sharings);
    slow_down(plan);
  } else {
    for (Node& node : plan.network.nodes) node.rate = node.delay = node.backbone_rate = 0;
  }
  return plan;
}

Bytes window_of(const Network& network, bool with_delay) {
  if (network.window > 0) return network.window;
  std::vector<double> delay_to_root(network.nodes.size());
  double fastest = 0;
  for (std::size_t i = 1; with_delay && i < network.nodes.size(); ++i) {
    const Node& node = network.nodes[i];
    delay_to_root[i] = delay_to_root[at(node.parent)] + node.delay;
    if (node.is_host()) fastest = std::max(fastest, node.rate);
  }
  // Twice what the longest round trip holds, as the kernel counts its own overhead against it.
  const double in_flight = 4 * std::ranges::max(delay_to_root) * fastest;
  return std::max(smallest_window, static_cast<Bytes>(std::min(2 * in_flight, 256.0 * MiB)));
}

}  // namespace mpitwin::emulation
