#include <fmt/core.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>
#include <utility>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/topology/fabric/fabric.hpp"

namespace mpitwin::topology {
namespace {

/// Joins the switches level by level from the hosts up. Those of one level that end up connected
/// through lower ones form a group, which is one switch of the hierarchy.
class Arranger {
 public:
  Arranger(Fabric fabric, Topology& topology, Findings& findings)
      : fabric_(std::move(fabric)),
        topology_(topology),
        findings_(findings),
        levels_(levels_of(fabric_, findings)),
        parts_(fabric_.devices.size()),
        group_of_(fabric_.devices.size(), none) {}

  bool run() {
    join_rails();
    form_groups();
    place_hosts();
    add_root();
    assign_cables();
    join_loose_parts();
    add_switches();
    report();
    return is_tree_;
  }

  const std::vector<SwitchId>& switches_of_devices() const { return switch_of_; }

 private:
  struct Group {
    /// Switches, or one host.
    std::vector<Fabric::Node> members;
    int parent = none;
    std::vector<int> children;
    std::vector<LinkId> uplinks;
    int cables = 0;
  };

  int level(Fabric::Node node) const { return levels_[at(node)]; }
  std::size_t part_of(Fabric::Node node) { return parts_.find_set(at(node)); }
  Group& group(int id) { return groups_[at(id)]; }

  /// Lower end first.
  std::pair<Fabric::Node, Fabric::Node> ends(const Fabric::Cable& cable) const {
    if (level(cable.from) <= level(cable.to)) return {cable.from, cable.to};
    return {cable.to, cable.from};
  }

  /// Leaves that share most of their hosts are the rails of one leaf.
  void join_rails() {
    std::map<Fabric::Node, std::set<Fabric::Node>> leaves_of;
    for (const Fabric::Cable& cable : fabric_.cables) {
      const auto [lower, upper] = ends(cable);
      if (level(lower) == 0 && level(upper) == 1) leaves_of[lower].insert(upper);
    }
    std::map<Fabric::Node, int> hosts;
    std::map<std::pair<Fabric::Node, Fabric::Node>, int> shared;
    for (const auto& [host, leaves] : leaves_of) {
      for (const Fabric::Node leaf : leaves) {
        ++hosts[leaf];
        if (leaf != *leaves.begin()) ++shared[{*leaves.begin(), leaf}];
      }
    }
    for (const auto& [pair, count] : shared) {
      if (2 * count > std::max(hosts[pair.first], hosts[pair.second]))
        parts_.union_set(at(pair.first), at(pair.second));
    }
  }

  void form_groups() {
    std::map<int, std::vector<Fabric::Node>> switches_on;
    std::map<int, std::vector<std::pair<Fabric::Node, Fabric::Node>>> cables_below;
    for (Fabric::Node node = 0; node < count_of(levels_); ++node) {
      if (level(node) > 0) switches_on[level(node)].push_back(node);
    }
    for (const Fabric::Cable& cable : fabric_.cables) {
      const auto [lower, upper] = ends(cable);
      if (level(lower) > 0 && level(lower) < level(upper))
        cables_below[level(upper)].emplace_back(lower, upper);
    }
    if (count_of(switches_on) > limits::nesting)
      findings_.stop(0, fmt::format("the switches are more than {} levels deep", limits::nesting));

    for (const auto& [height, switches] : switches_on) {
      for (const auto& [lower, upper] : cables_below[height])
        parts_.union_set(at(lower), at(upper));
      std::map<std::size_t, int> group_of_part;
      for (const Fabric::Node node : switches) {
        const auto [entry, is_new] = group_of_part.emplace(part_of(node), count_of(groups_));
        if (is_new) groups_.emplace_back();
        group(entry->second).members.push_back(node);
        group_of_[at(node)] = entry->second;
      }
      for (const auto& [lower, upper] : cables_below[height]) {
        int top = group_of_[at(lower)];
        while (group(top).parent != none) top = group(top).parent;
        if (top != group_of_[at(upper)]) group(top).parent = group_of_[at(upper)];
      }
    }
  }

  /// A host belongs to the group that it has the most bandwidth to.
  void place_hosts() {
    std::map<std::pair<Fabric::Node, int>, double> bandwidths;
    for (const Fabric::Cable& cable : fabric_.cables) {
      const auto [lower, upper] = ends(cable);
      if (level(lower) == 0 && level(upper) > 0)
        bandwidths[{lower, group_of_[at(upper)]}] += topology_.bandwidth(cable.links);
    }
    auto entry = bandwidths.begin();
    for (Fabric::Node node = 0; node < count_of(levels_); ++node) {
      if (level(node) != 0) continue;
      group_of_[at(node)] = count_of(groups_);
      groups_.push_back({.members = {node}});
      for (double most = 0; entry != bandwidths.end() && entry->first.first == node; ++entry) {
        if (entry->second > most) groups_.back().parent = entry->first.second;
        most = std::max(most, entry->second);
      }
    }
  }

  void add_root() {
    for (int id = 0; id < count_of(groups_); ++id) {
      if (group(id).parent == none) tops_.push_back(id);
    }
    root_ = tops_.front();
    if (tops_.size() == 1 && !fabric_.is_host(group(root_).members.front())) return;
    root_ = count_of(groups_);
    groups_.push_back({.members = {fabric_.add_switch("root")}});
    for (const int top : tops_) group(top).parent = root_;
  }

  std::vector<int> path_to_root(Fabric::Node node) {
    std::vector<int> path;
    for (int id = group_of_[at(node)]; id != none; id = group(id).parent) path.push_back(id);
    return path;
  }

  /// A cable is an uplink of every group that it leaves.
  void assign_cables() {
    for (const Fabric::Cable& cable : fabric_.cables) {
      const auto [lower, upper] = ends(cable);
      if (level(lower) == none) continue;
      const int home = group(group_of_[at(lower)]).parent;
      if (level(lower) == 0 && level(upper) > 0 && home != group_of_[at(upper)]) {
        if (stray_ports_++ == 0) stray_ = &cable;
        continue;
      }
      std::vector<int> near = path_to_root(cable.from);
      std::vector<int> far = path_to_root(cable.to);
      while (!near.empty() && !far.empty() && near.back() == far.back()) {
        near.pop_back();
        far.pop_back();
      }
      if (near.size() + far.size() != 1 && !sideways_) sideways_ = &cable;
      for (const int id : near) add_uplinks(id, cable.links.begin(), cable.links.end());
      for (const int id : far) add_uplinks(id, cable.links.rbegin(), cable.links.rend());
      if (cable.is_parallel) is_tree_ = false;
    }
    if (sideways_ || stray_ports_ > 0) is_tree_ = false;
  }

  template <class Iterator>
  void add_uplinks(int id, Iterator first, Iterator last) {
    for (; first != last; ++first) group(id).uplinks.push_back(first->link);
    if (++group(id).cables > 1) is_tree_ = false;
  }

  void join_loose_parts() {
    for (const int top : tops_) {
      if (top != root_ && group(top).cables == 0 && fabric_.assume_link)
        group(top).uplinks = {fabric_.assume_link()};
    }
  }

  std::string unique_name(const Group& named) {
    std::string name = fabric_.name_of(named.members.front());
    if (named.members.size() > 1) name += fmt::format("+{}", named.members.size() - 1);
    std::string unique = name;
    while (!names_.insert(unique).second) unique = fmt::format("{}-{}", name, ++repeats_[name]);
    return unique;
  }

  /// Children come in the order of their first hosts.
  void add_switches() {
    switch_of_.assign(fabric_.devices.size(), none);
    for (Fabric::Node node = 0; node < count_of(levels_); ++node) {
      bool is_first = level(node) == 0;
      for (int id = group_of_[at(node)]; is_first && id != root_; id = group(id).parent) {
        is_first = group(group(id).parent).children.empty();
        group(group(id).parent).children.push_back(id);
      }
    }
    add_subtree(root_, none, {});
  }

  /// `above` are the links of implied switches that were skipped on the way down.
  void add_subtree(int id, SwitchId parent, const std::vector<LinkId>& above) {
    const Group& added = group(id);
    const Fabric::Device& device = fabric_.devices[at(added.members.front())];
    std::vector<LinkId> uplinks = added.uplinks;
    uplinks.insert(uplinks.end(), above.begin(), above.end());
    if (device.host != none) {
      topology_.host(device.host).parent = parent;
      topology_.host(device.host).uplinks = std::move(uplinks);
    } else if (device.is_implied && device.backbone == none && added.children.size() == 1 &&
               id != root_) {
      add_subtree(added.children.front(), parent, uplinks);
    } else {
      const SwitchId here = topology_.add_switch(
          {unique_name(added), parent, std::move(uplinks), device.backbone, device.props});
      for (const Fabric::Node member : added.members) switch_of_[at(member)] = here;
      for (const int child : added.children) add_subtree(child, here, {});
    }
  }

  void report_sideways(const Fabric::Cable& cable) {
    const std::string text = fmt::format(
        "cables that do not join a switch to its parent, like the one from '{}' to '{}', count as "
        "uplinks of each side",
        fabric_.name_of(cable.from), fabric_.name_of(cable.to));
    if (fabric_.must_have_levels)
      findings_.repaired(cable.line, "a cycle; " + text);
    else
      findings_.remark(cable.line, text);
  }

  /// In a file that somebody typed, it is rather a slip than a way to cable a host.
  void report_stray(const Fabric::Cable& cable) {
    const auto [host, other] = ends(cable);
    const Fabric::Node home = group(group(group_of_[at(host)]).parent).members.front();
    const std::string text = fmt::format(
        "the host '{0}' is under two leaves, '{1}' and '{2}', that are not twin rails; it counts "
        "under '{1}' alone{3}",
        fabric_.name_of(host), fabric_.name_of(home), fabric_.name_of(other),
        stray_ports_ > 1 ? fmt::format(", and {} more such ports are not counted", stray_ports_ - 1)
                         : "");
    if (fabric_.is_directed || fabric_.must_have_levels)
      findings_.repaired(cable.line, text);
    else
      findings_.remark(cable.line, text);
  }

  void report() {
    const auto first_device = [this](int id) -> const Fabric::Device& {
      return fabric_.devices[at(group(id).members.front())];
    };
    const auto apart = std::ranges::find_if(tops_.begin() + 1, tops_.end(),
                                            [this](int id) { return group(id).cables == 0; });
    if (apart != tops_.end() && !fabric_.may_be_disjoint) {
      findings_.repaired(
          first_device(*apart).line,
          fmt::format(
              "{} disconnected roots: nothing joins '{}' to '{}'; a switch is assumed above "
              "them",
              tops_.size(), first_device(*apart).name, first_device(tops_.front()).name));
    }
    for (const Group& merged : groups_) {
      if (merged.members.size() == 1) continue;
      const Fabric::Device& first = fabric_.devices[at(merged.members.front())];
      findings_.remark(first.line,
                       fmt::format("'{0}' and {1} more switches beside it count as one, '{0}+{1}'",
                                   first.name, merged.members.size() - 1));
    }
    if (sideways_) report_sideways(*sideways_);
    if (stray_) report_stray(*stray_);
  }

  Fabric fabric_;
  Topology& topology_;
  Findings& findings_;
  std::vector<int> levels_;
  boost::disjoint_sets_with_storage<> parts_;
  std::vector<int> group_of_;
  std::vector<SwitchId> switch_of_;
  std::vector<Group> groups_;
  std::vector<int> tops_;
  int root_ = none;
  std::set<std::string> names_;
  std::map<std::string, int> repeats_;
  bool is_tree_ = true;
  int stray_ports_ = 0;
  const Fabric::Cable* stray_ = nullptr;
  const Fabric::Cable* sideways_ = nullptr;
};

}  // namespace

bool arrange(Fabric fabric, Topology& topology, Findings& findings, std::vector<SwitchId>* groups) {
  check_names(fabric, findings);
  findings.stop_if_fatal();
  if (topology.hosts().empty()) findings.stop(0, "there is no host");
  Arranger arranger(std::move(fabric), topology, findings);
  const bool is_tree = arranger.run();
  if (groups != nullptr) *groups = arranger.switches_of_devices();
  return is_tree;
}

}  // namespace mpitwin::topology
