#include <fmt/core.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>
#include <utility>

#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/mesh/rewiring.hpp"

namespace mpitwin::topology {
namespace {

class GraphKeeper {
 public:
  GraphKeeper(const Fabric& fabric, const std::vector<SwitchId>& groups, const Topology& arranged)
      : fabric_(fabric), groups_(groups), arranged_(arranged), graph_(without_network(arranged)) {
    wiring_.host_count = count_of(arranged.hosts());
    for (HostId id = 0; id < wiring_.host_count; ++id) {
      Host host = arranged.host(id);
      host.uplinks.clear();
      graph_.add_host(std::move(host));
    }
    for (const Switch& each : arranged.switches()) graph_.add_switch({each.name, each.parent});
  }

  std::optional<Topology> keep() && {
    add_nodes();
    add_cables();
    if (!has_a_cycle_and_no_gap()) return std::nullopt;
    name_tiers(wiring_, graph_);
    name_cables(wiring_, graph_);
    add_loopback(graph_, assumed_loopback);
    route_over(graph_, std::move(wiring_));
    set_adaptive(graph_, 2 * count_of(with_rails_) > count_of(graph_.hosts()));
    return std::move(graph_);
  }

 private:
  void add_nodes() {
    std::map<std::string, int> names;
    for (Fabric::Node device = 0; device < count_of(fabric_.devices); ++device) {
      const SwitchId group = groups_[at(device)];
      nodes_.push_back(group == none ? fabric_.devices[at(device)].host : wiring_.node_count());
      if (group == none) continue;
      std::string name = fabric_.name_of(device);
      if (const int nth = ++names[name]; nth > 1) name += fmt::format("#{}", nth);
      wiring_.switches.push_back({std::move(name), group});
    }
  }

  /// A host's cables to one switch add up, and those beyond the rails of its leaf are left out.
  void add_cables() {
    std::map<std::pair<HostId, Wiring::Node>, LinkId> host_links;
    for (const Fabric::Cable& cable : fabric_.cables) {
      const Wiring::Node from = nodes_[at(cable.from)];
      const Wiring::Node to = nodes_[at(cable.to)];
      if (from == none || to == none || from == to) continue;
      const Link& link = arranged_.link(cable.links.front().link);
      if (wiring_.is_host(from) != wiring_.is_host(to)) {
        const auto [host, leaf] = std::minmax(from, to);
        if (wiring_.box(leaf).group != arranged_.host(host).parent) continue;
        if (!attached_.insert(host).second) with_rails_.insert(host);
        const auto [entry, is_new] = host_links.try_emplace({host, leaf}, count_of(graph_.links()));
        if (!is_new) {
          graph_.link(entry->second).bandwidth += link.bandwidth;
          continue;
        }
      }
      wiring_.cables.push_back({from, to, graph_.add_link(link)});
    }
  }

  /// Rails may be apart, as long as one of them reaches every host.
  bool has_a_cycle_and_no_gap() const {
    const bool hosts_relay = wiring_.is_direct();
    boost::disjoint_sets_with_storage<> whole(at(wiring_.node_count()));
    boost::disjoint_sets_with_storage<> rails(at(wiring_.node_count()));
    bool has_a_cycle = false;
    for (const Wiring::Cable& cable : wiring_.cables) {
      has_a_cycle |= whole.find_set(at(cable.from)) == whole.find_set(at(cable.to));
      whole.union_set(at(cable.from), at(cable.to));
      if (hosts_relay || !wiring_.is_host(std::min(cable.from, cable.to)))
        rails.union_set(at(cable.from), at(cable.to));
    }
    std::map<std::size_t, std::set<HostId>> reached;
    for (const Wiring::Cable& cable : wiring_.cables) {
      for (const auto& [end, other] : {std::pair(cable.from, cable.to), {cable.to, cable.from}}) {
        if (wiring_.is_host(end)) reached[rails.find_set(at(other))].insert(end);
      }
    }
    return has_a_cycle && std::ranges::any_of(reached, [this](const auto& rail) {
             return count_of(rail.second) == wiring_.host_count;
           });
  }

  const Fabric& fabric_;
  const std::vector<SwitchId>& groups_;
  const Topology& arranged_;
  Topology graph_;
  Wiring wiring_;
  /// By device; `none` for a switch that leads to no host.
  std::vector<Wiring::Node> nodes_;
  std::set<HostId> attached_;
  std::set<HostId> with_rails_;
};

}  // namespace

std::optional<Topology> graph_of_fabric(const Fabric& fabric, const std::vector<SwitchId>& groups,
                                        const Topology& arranged) {
  return GraphKeeper(fabric, groups, arranged).keep();
}

}  // namespace mpitwin::topology
