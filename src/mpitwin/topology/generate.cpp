#include "mpitwin/topology/generate.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

constexpr std::string_view generated_prefix = "node-";

Link generated_link(std::string name, LinkValues values) {
  if (!(values.bandwidth > 0 && values.latency >= 0))
    throw InputError("a link needs a positive bandwidth and a latency that is not negative");
  return {.name = std::move(name), .bandwidth = values.bandwidth, .latency = values.latency};
}

HostId add_generated_host(Topology& topology, const Hardware& hardware) {
  if (hardware.cores < 1) throw InputError("a host needs at least one core");
  return topology.add_host({.name = fmt::format("{}{}", generated_prefix, topology.hosts().size()),
                            .cores = hardware.cores,
                            .speed = hardware.speed});
}

void add_rack_hosts(Topology& topology, SwitchId rack, int count, const Hardware& hardware) {
  for (int added = 0; added < count; ++added) {
    Host& host = topology.host(add_generated_host(topology, hardware));
    host.parent = rack;
    host.uplinks = {topology.add_link(generated_link(host.name + "-link", hardware.link))};
  }
}

Topology shaped(const std::string& kind, std::string parameters, const Hardware& hardware) {
  const auto shape = Shape::named({.id = lower_case(kind),
                                   .prefix = std::string(generated_prefix),
                                   .kind = kind,
                                   .parameters = std::move(parameters)});
  shape->require_simgrid_routes();
  shape->name.radical = fmt::format("0-{}", shape->host_count - 1);
  Topology topology;
  while (count_of(topology.hosts()) < shape->host_count) add_generated_host(topology, hardware);
  build_over_hosts(shape, topology, generated_link("", hardware.link));
  add_loopback(topology, hardware.loopback);
  return topology;
}

}  // namespace

void add_loopback(Topology& topology, LinkValues values) {
  Link link = generated_link("loopback", values);
  link.sharing = Sharing::fat_pipe;
  const LinkId id = topology.add_link(std::move(link));
  for (HostId host = 0; host < count_of(topology.hosts()); ++host)
    topology.host(host).loopback = id;
}

Topology flat(int hosts, const Hardware& hardware) {
  if (hosts < 1) throw InputError("a platform needs at least one host");
  require_buildable(hosts, 0);
  Topology topology;
  add_rack_hosts(topology, topology.add_switch({.name = "switch"}), hosts, hardware);
  add_loopback(topology, hardware.loopback);
  return topology;
}

Topology racks(int rack_count, int hosts_per_rack, const Hardware& hardware, LinkValues uplink) {
  if (rack_count < 1 || hosts_per_rack < 1)
    throw InputError("a platform needs at least one rack of one host");
  require_buildable(static_cast<double>(rack_count) * hosts_per_rack, 0);
  Topology topology;
  const SwitchId core = topology.add_switch({.name = "core"});
  for (int rack = 0; rack < rack_count; ++rack) {
    const std::string name = fmt::format("rack-{}", rack);
    const LinkId link = topology.add_link(generated_link(name + "-uplink", uplink));
    add_rack_hosts(topology, topology.add_switch({name, core, {link}}), hosts_per_rack, hardware);
  }
  add_loopback(topology, hardware.loopback);
  return topology;
}

Topology fat_tree(const std::vector<FatTreeLevel>& levels, const Hardware& hardware) {
  std::string parameters = std::to_string(levels.size());
  for (const auto field :
       {&FatTreeLevel::children, &FatTreeLevel::parents, &FatTreeLevel::cables}) {
    parameters += fmt::format(";{}", fmt::join(transformed(levels, field), ","));
  }
  return shaped("FAT_TREE", parameters, hardware);
}

Topology torus(const std::vector<int>& dimensions, const Hardware& hardware) {
  return shaped("TORUS", fmt::format("{}", fmt::join(dimensions, ",")), hardware);
}

Topology dragonfly(const Dragonfly& size, const Hardware& hardware) {
  return shaped("DRAGONFLY",
                fmt::format("{},{};{},{};{},{};{}", size.groups, size.group_cables, size.chassis,
                            size.chassis_cables, size.routers, size.router_cables, size.hosts),
                hardware);
}

}  // namespace mpitwin::topology
