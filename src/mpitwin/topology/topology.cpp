#include "mpitwin/topology/topology.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"

namespace mpitwin::topology {
namespace {

/// An address has no short form: 10.0.0.1 is not host "10".
std::string first_label(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return lower_case(is_address ? name : name.substr(0, name.find('.')));
}

bool one_qualifies_the_other(const std::string& a, const std::string& b) {
  return a == b || a.starts_with(b + ".") || b.starts_with(a + ".");
}

template <class Item>
[[noreturn]] void refuse_name(std::string_view what, std::string_view name,
                              const std::vector<Item>& items) {
  throw InputError(fmt::format("the platform has no {} '{}'; the nearest is '{}'", what, name,
                               nearest(name, transformed(items, &Item::name))));
}

}  // namespace

SwitchId Topology::add_switch(Switch added) {
  switches_.push_back(std::move(added));
  return count_of(switches_) - 1;
}

HostId Topology::add_host(Host added) {
  hosts_by_label_.emplace(first_label(added.name), count_of(hosts_));
  hosts_.push_back(std::move(added));
  return count_of(hosts_) - 1;
}

LinkId Topology::add_link(Link added) {
  links_.push_back(std::move(added));
  return count_of(links_) - 1;
}

std::optional<HostId> Topology::find_host(std::string_view name) const {
  const auto [first, last] = hosts_by_label_.equal_range(first_label(name));
  for (auto entry = first; entry != last; ++entry) {
    if (host(entry->second).name == name) return entry->second;
  }
  std::optional<HostId> found;
  for (auto entry = first; entry != last; ++entry) {
    if (!one_qualifies_the_other(lower_case(host(entry->second).name), lower_case(name))) continue;
    if (found) return std::nullopt;
    found = entry->second;
  }
  return found;
}

bool Topology::has_hosts(const std::vector<std::string>& names) const {
  return std::ranges::all_of(names,
                             [this](const auto& name) { return find_host(name).has_value(); });
}

std::optional<SwitchId> Topology::find_switch(std::string_view name) const {
  for (SwitchId id = 0; id < count_of(switches_); ++id) {
    if (switch_at(id).name == name) return id;
  }
  return std::nullopt;
}

HostId Topology::host_named(std::string_view name) const {
  if (const auto id = find_host(name)) return *id;
  refuse_name("host", name, hosts_);
}

SwitchId Topology::switch_named(std::string_view name) const {
  if (const auto id = find_switch(name)) return *id;
  refuse_name("switch", name, switches_);
}

Route Topology::route(HostId from, HostId to) const {
  if (from == to && host(from).loopback != none) return {{host(from).loopback}};
  return routing ? routing->route(*this, from, to) : tree_route(from, to);
}

Route Topology::tree_route(HostId from, HostId to) const {
  Route rising;
  Route falling;  // from the far end
  const auto cross = [this](Route& half, const std::vector<LinkId>& ids, bool down) {
    for (const LinkId id : ids) half.push_back(hop(id, down));
  };
  cross(rising, host(from).uplinks, false);
  cross(falling, host(to).uplinks, true);

  // Parents have smaller ids, so the larger of the two is never the common switch.
  SwitchId near = host(from).parent;
  SwitchId far = host(to).parent;
  while (near != far) {
    const bool down = far > near;
    SwitchId& lower = down ? far : near;
    Route& half = down ? falling : rising;
    if (switch_at(lower).backbone != none) half.push_back({switch_at(lower).backbone});
    cross(half, switch_at(lower).uplinks, down);
    lower = switch_at(lower).parent;
  }
  if (switch_at(near).backbone != none) rising.push_back({switch_at(near).backbone});

  // A host that talks to itself crosses a shared link once.
  if (from == to)
    std::erase_if(falling, [&](Hop back) { return std::ranges::count(rising, back) > 0; });
  rising.insert(rising.end(), falling.rbegin(), falling.rend());
  return rising;
}

double Topology::latency(const Route& route) const {
  double sum = 0;
  for (const Hop crossed : route) sum += link(crossed.link).latency;
  return sum;
}

double Topology::bandwidth(const Route& route) const {
  double narrowest = std::numeric_limits<double>::infinity();
  for (const Hop crossed : route) narrowest = std::min(narrowest, link(crossed.link).bandwidth);
  return narrowest;
}

RouteKind kind_of_route(const Topology& platform, HostId a, HostId b) {
  const Route there = static_route(platform, a, b);
  const Route back = static_route(platform, b, a);
  return {std::max(count_of(there), count_of(back)),
          (platform.latency(there) + platform.latency(back)) / 2,
          (1 / platform.bandwidth(there) + 1 / platform.bandwidth(back)) / 2};
}

double difference(const RouteKind& a, const RouteKind& b) {
  const auto apart = [](double x, double y) {
    return x == y ? 0 : std::abs(x - y) / std::max(x, y);
  };
  return std::abs(a.links - b.links) +
         std::max(apart(a.latency, b.latency), apart(a.seconds_per_byte, b.seconds_per_byte));
}

}  // namespace mpitwin::topology
