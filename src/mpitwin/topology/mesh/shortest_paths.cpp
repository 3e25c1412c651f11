#include "mpitwin/topology/mesh/shortest_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "mpitwin/base/error.hpp"

namespace mpitwin::topology {
namespace {

constexpr int out_of_reach = std::numeric_limits<int>::max();

}  // namespace

ShortestPaths::ShortestPaths(const Wiring& wiring)
    : ports_(at(wiring.node_count())),
      relay_(at(wiring.node_count()), none),
      numbers_(at(wiring.host_count)) {
  const bool hosts_relay = wiring.is_direct();
  for (Wiring::Node node = hosts_relay ? 0 : wiring.host_count; node < wiring.node_count(); ++node)
    relay_[at(node)] = relays_++;
  std::vector<Wiring::Node> home(numbers_.size());
  std::vector<bool> is_upper(ports_.size());
  for (const Wiring::Cable& cable : wiring.cables) {
    if (cable.tier == host_tier && wiring.is_host(cable.from)) home[at(cable.from)] = cable.to;
    if (cable.tier.starts_with("uplink")) is_upper[at(cable.to)] = true;
    if (cable.has_failed || cable.from == cable.to) continue;
    add_port(cable.from, cable.to, {cable.link, false});
    add_port(cable.to, cable.from, {cable.link, true});
  }
  // In one order on every switch, so that they agree on the way to a host.
  for (std::vector<Port>& ports : ports_) std::ranges::sort(ports, {}, &Port::peer);

  std::vector<HostId> order(numbers_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](HostId host) {
    return std::pair<bool, Wiring::Node>(is_upper[at(home[at(host)])], home[at(host)]);
  });
  for (int number = 0; number < count_of(order); ++number) numbers_[at(order[at(number)])] = number;
}

void ShortestPaths::add_port(Wiring::Node node, Wiring::Node peer, Hop hop) {
  if (relay_[at(peer)] == none) return;
  std::vector<Port>& ports = ports_[at(node)];
  auto port = std::ranges::find(ports, peer, &Port::peer);
  if (port == ports.end()) port = ports.insert(port, {peer});
  port->cables.push_back(hop);
}

const ShortestPaths::Distances& ShortestPaths::distances_to(HostId host) const {
  constexpr std::size_t most_cached = std::size_t{1} << 25;
  std::vector<Wiring::Node> reached{host};
  if (relay_[at(host)] == none) reached = transformed(ports_[at(host)], &Port::peer);
  const Wiring::Node key = reached.size() == 1 ? reached.front() : host;
  if (const auto known = distances_.find(key); known != distances_.end()) return known->second;
  if (distances_.size() * at(relays_) > most_cached) distances_.clear();

  Distances& distances = distances_[key] = Distances(at(relays_), out_of_reach);
  for (const Wiring::Node node : reached) distances[at(relay_[at(node)])] = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const int further = distances[at(relay_[at(reached[next])])] + 1;
    for (const Port& port : ports_[at(reached[next])]) {
      int& distance = distances[at(relay_[at(port.peer)])];
      if (distance != out_of_reach) continue;
      distance = further;
      reached.push_back(port.peer);
    }
  }
  return distances;
}

Route ShortestPaths::route(const Topology& topology, HostId from, HostId to) const {
  const std::scoped_lock lock(guard_);
  const Distances& distances = distances_to(to);
  const auto distance_of = [&](const Port& port) { return distances[at(relay_[at(port.peer)])]; };
  Route route;
  // Each choice uses up a digit of the number. The way down takes the cables that the way up took.
  std::size_t digits = at(numbers_[at(to)]);
  std::vector<std::size_t> on_the_way_up;
  Wiring::Node here = from;
  while (relay_[at(here)] == none || distances[at(relay_[at(here)])] != 0) {
    const std::vector<Port>& ports = ports_[at(here)];
    int least = out_of_reach;
    std::size_t choices = 0;
    for (const Port& port : ports) {
      if (distance_of(port) < least) choices = 0;
      least = std::min(least, distance_of(port));
      choices += distance_of(port) == least ? 1U : 0U;
    }
    if (least == out_of_reach) {
      throw InputError(fmt::format("there is no route from '{}' to '{}'", topology.host(from).name,
                                   topology.host(to).name));
    }
    std::size_t skipped = digits % choices;
    const Port& port = *std::ranges::find_if(
        ports, [&](const Port& each) { return distance_of(each) == least && skipped-- == 0; });
    digits /= choices;
    std::size_t cable = digits;
    if (!port.cables.front().down) {
      on_the_way_up.push_back(digits);
    } else if (!on_the_way_up.empty()) {
      cable = on_the_way_up.back();
      on_the_way_up.pop_back();
    }
    const Hop hop = port.cables[cable % port.cables.size()];
    route.push_back(topology.hop(hop.link, hop.down));
    here = port.peer;
  }
  if (here == to) return route;
  const std::vector<Hop>& last = std::ranges::find(ports_[at(to)], here, &Port::peer)->cables;
  const Hop hop = last[at(from) % last.size()];
  route.push_back(topology.hop(hop.link, !hop.down));
  return route;
}

}  // namespace mpitwin::topology
