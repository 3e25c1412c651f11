#include "mpitwin/topology/reshape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/rewiring.hpp"
#include "mpitwin/topology/name_maker.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

/// Builds a tree out of parts of another topology, and keeps the names in it unique.
class Rebuilder {
 public:
  explicit Rebuilder(const Topology& source) : built(without_network(source)), source_(source) {
    link_names_.reserve(source.links().size());
  }

  LinkId add(Link link) {
    const std::string wanted = link.name;
    while (!link_names_.insert(link.name).second)
      link.name = fmt::format("{}-{}", wanted, ++repeats_);
    return built.add_link(std::move(link));
  }

  /// A link that several may name: it is copied once.
  LinkId common(LinkId id) {
    if (id == none) return none;
    const auto [entry, is_new] = copies_.emplace(id, none);
    if (is_new) entry->second = add(source_.link(id));
    return entry->second;
  }

  LinkId renamed(LinkId id, std::string name) {
    if (id == none) return none;
    Link link = source_.link(id);
    link.name = std::move(name);
    return add(std::move(link));
  }

  Topology built;

 private:
  const Topology& source_;
  std::unordered_set<std::string> link_names_;
  std::unordered_map<LinkId, LinkId> copies_;
  int repeats_ = 0;
};

/// A link between two siblings is an uplink of each, and gives each half its latency.
Link merged_link(const Topology& topology, const std::vector<LinkId>& ids,
                 const std::vector<int>& owners, bool are_parallel, std::string name) {
  const auto latency_of = [&](LinkId id) {
    return topology.link(id).latency / (are_parallel ? std::min(owners[at(id)], 2) : 1);
  };
  Link merged = topology.link(ids.front());
  merged.latency = latency_of(ids.front());
  if (ids.size() > 1 || owners[at(ids.front())] > 1 || merged.name.empty())
    merged.name = std::move(name);
  for (auto id = ids.begin() + 1; id != ids.end(); ++id) {
    const Link& link = topology.link(*id);
    for (const char* stated : {stated_bandwidth_prop, stated_latency_prop}) {
      if (link.props.contains(stated)) merged.props.emplace(stated, "yes");
    }
    if (are_parallel) {
      merged.bandwidth += link.bandwidth;
      merged.latency = std::min(merged.latency, latency_of(*id));
    } else {
      if (link.bandwidth < merged.bandwidth) merged.sharing = link.sharing;
      merged.bandwidth = std::min(merged.bandwidth, link.bandwidth);
      merged.latency += link.latency;
    }
  }
  return merged;
}

class Resizer {
 public:
  Resizer(const Topology& source, std::optional<int> hosts_per_rack)
      : source_(source), hierarchy_(source), hosts_per_rack_(hosts_per_rack), out_(source) {
    names_.reserve(source.hosts());
    names_.reserve(source.switches());
  }

  Topology with_racks(int count) {
    const std::vector<SwitchId>& racks = hierarchy_.leaves();
    double hosts = 0;
    for (int rack = 0; rack < count; ++rack) hosts += size_of(racks[at(rack) % racks.size()]);
    require_buildable(hosts, 0);
    for (int rack = 0; rack < count; ++rack) {
      const SwitchId model = racks[at(rack) % racks.size()];
      const bool is_new = rack >= count_of(racks);
      fill(is_new ? copy_rack(model) : keep_switch(model), model, is_new);
    }
    return std::move(out_.built);
  }

 private:
  int size_of(SwitchId rack) const {
    return hosts_per_rack_.value_or(count_of(hierarchy_.hosts_at(rack)));
  }

  SwitchId keep_switch(SwitchId id) {
    if (id == none) return none;
    if (const auto known = kept_.find(id); known != kept_.end()) return known->second;
    Switch kept = source_.switch_at(id);
    kept.parent = keep_switch(kept.parent);
    kept.backbone = out_.common(kept.backbone);
    for (LinkId& link : kept.uplinks) link = out_.common(link);
    return kept_[id] = out_.built.add_switch(std::move(kept));
  }

  SwitchId copy_rack(SwitchId model) {
    Switch copy = source_.switch_at(model);
    copy.uplinks = links_above(source_, model);
    copy.name = names_.like(copy.name);
    copy.parent = keep_switch(copy.parent);
    copy.backbone = out_.renamed(copy.backbone, copy.name + "-backbone");
    for (LinkId& link : copy.uplinks) link = out_.renamed(link, copy.name + "-uplink");
    return out_.built.add_switch(std::move(copy));
  }

  void fill(SwitchId rack, SwitchId model, bool is_new_rack) {
    const std::vector<HostId>& models = hierarchy_.hosts_at(model);
    for (int position = 0; position < size_of(model); ++position) {
      Host host = source_.host(models[at(position) % models.size()]);
      const bool is_new = is_new_rack || position >= count_of(models);
      if (is_new) host.name = names_.like(host.name);
      host.parent = rack;
      for (LinkId& link : host.uplinks)
        link = is_new ? out_.renamed(link, host.name + "-link") : out_.common(link);
      const bool needs_own = is_new && host.loopback != none &&
                             source_.link(host.loopback).sharing != Sharing::fat_pipe;
      host.loopback = needs_own ? out_.renamed(host.loopback, host.name + "-loopback")
                                : out_.common(host.loopback);
      out_.built.add_host(std::move(host));
    }
  }

  const Topology& source_;
  Hierarchy hierarchy_;
  std::optional<int> hosts_per_rack_;
  Rebuilder out_;
  NameMaker names_;
  std::map<SwitchId, SwitchId> kept_;
};

}  // namespace

Topology with_single_uplinks(const Topology& topology, bool are_parallel) {
  std::vector<int> owners(topology.links().size());
  for (const Host& host : topology.hosts()) {
    for (const LinkId id : host.uplinks) ++owners[at(id)];
  }
  for (const Switch& each : topology.switches()) {
    for (const LinkId id : each.uplinks) ++owners[at(id)];
  }

  Rebuilder out(topology);
  const auto single = [&](const std::vector<LinkId>& ids, std::string name) {
    if (ids.empty()) return ids;
    return std::vector{out.add(merged_link(topology, ids, owners, are_parallel, std::move(name)))};
  };
  for (Switch each : topology.switches()) {
    if (each.parent != none) each.uplinks = single(each.uplinks, each.name + "-uplink");
    each.backbone = out.common(each.backbone);
    out.built.add_switch(std::move(each));
  }
  for (Host host : topology.hosts()) {
    host.uplinks = single(host.uplinks, host.name + "-link");
    host.loopback = out.common(host.loopback);
    out.built.add_host(std::move(host));
  }
  return std::move(out.built);
}

Topology as_tree(const Topology& topology) {
  double widest = 0;
  for (const Link& link : topology.links()) widest += link.bandwidth;
  Topology whole = topology;
  const auto complete = [&](std::vector<LinkId>& uplinks) {
    if (uplinks.empty()) uplinks = {whole.add_link({.bandwidth = widest})};
  };
  for (SwitchId id = 1; id < count_of(whole.switches()); ++id)
    complete(whole.switch_at(id).uplinks);
  for (HostId id = 0; id < count_of(whole.hosts()); ++id) complete(whole.host(id).uplinks);
  return with_single_uplinks(whole, !topology.is_tree());
}

Topology resized(const Topology& topology, std::optional<int> rack_count,
                 std::optional<int> hosts_per_rack) {
  if (!topology.is_tree())
    throw InputError("these SimGrid zones cannot be resized; use `platform generate`");
  if (rack_count.value_or(1) < 1 || hosts_per_rack.value_or(1) < 1)
    throw InputError("a platform needs at least one rack of one host");
  require_buildable(rack_count.value_or(1), 0);
  return Resizer(topology, hosts_per_rack)
      .with_racks(rack_count.value_or(count_of(Hierarchy(topology).leaves())));
}

double capacity_of(const Topology& topology, const std::vector<LinkId>& uplinks) {
  double capacity = 0;
  for (const LinkId id : uplinks) {
    const double bandwidth = topology.link(id).bandwidth;
    capacity =
        topology.is_tree() && capacity > 0 ? std::min(capacity, bandwidth) : capacity + bandwidth;
  }
  return capacity;
}

std::vector<LinkId> links_above(const Topology& topology, SwitchId id) {
  const Switch& lower = topology.switch_at(id);
  if (!lower.uplinks.empty()) return lower.uplinks;
  // One cable between two racks is the uplink of both.
  for (const Switch& other : topology.switches()) {
    if (lower.parent != none && other.parent == lower.parent && !other.uplinks.empty())
      return other.uplinks;
  }
  throw InputError(fmt::format("the switch '{}' has no uplink", lower.name));
}

}  // namespace mpitwin::topology
