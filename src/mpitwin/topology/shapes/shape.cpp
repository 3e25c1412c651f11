#include "mpitwin/topology/shapes/shape.hpp"

#include <fmt/core.h>

#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::topology {

ShapeNumbers shape_numbers(const std::string& parameters) {
  ShapeNumbers numbers;
  for (const std::string_view list : split(parameters, ';')) {
    numbers.emplace_back();
    for (const std::string_view item : split(list, ',')) {
      const auto number = parse_count(item, limits::hosts);
      if (!number) {
        throw InputError(fmt::format("'{}' in '{}' is not a count from 1 to {}", item, parameters,
                                     limits::hosts));
      }
      numbers.back().push_back(*number);
    }
    if (count_of(numbers.back()) > limits::nesting)
      throw InputError(fmt::format("more than {} levels or dimensions", limits::nesting));
  }
  return numbers;
}

void require_buildable(double hosts, double links) {
  if (hosts > limits::hosts)
    throw InputError(fmt::format("{:.0f} hosts are past the limit of {}", hosts, limits::hosts));
  if (links > most_cables)
    throw InputError(fmt::format("{:.0f} links are past the limit of {}", links, most_cables));
}

std::shared_ptr<Shape> Shape::named(const ShapeName& name) {
  const ShapeNumbers numbers = shape_numbers(name.parameters);
  std::shared_ptr<Shape> shape;
  if (name.kind == "FAT_TREE") shape = fat_tree_shape(numbers);
  if (name.kind == "TORUS") shape = torus_shape(numbers);
  if (name.kind == "DRAGONFLY") shape = dragonfly_shape(numbers);
  if (!shape) {
    throw InputError(
        fmt::format("the topology '{}' is none of FLAT, FAT_TREE, TORUS and DRAGONFLY", name.kind));
  }
  shape->name = name;
  return shape;
}

Fabric::Node Shape::build(Topology& topology, Fabric& fabric, HostId first,
                          const std::vector<Fabric::Node>& host_nodes, const Link& cable) {
  first_host = first;
  first_link = count_of(topology.links());
  return add_network({topology, fabric, host_nodes, cable});
}

void Shape::add_limiters(Topology& topology, double bandwidth) {
  first_limiter = count_of(topology.links());
  for (int node = 0; node < host_count + switch_count; ++node) {
    topology.add_link({.name = fmt::format("{}_link_{}_limiter", name.id, node),
                       .bandwidth = bandwidth,
                       .sharing = Sharing::shared});
  }
}

LinkId Shape::add_cable(const Builder& builder, std::string link_name, Wiring::Cable cable,
                        int parallel) {
  Link link = builder.cable;
  link.name = std::move(link_name);
  link.bandwidth *= parallel;
  cables.push_back(parallel);
  cable.link = builder.topology.add_link(std::move(link));
  return ends.emplace_back(std::move(cable)).link;
}

Wiring Shape::wiring(const Topology& topology) const {
  Wiring wiring{host_count, std::vector<Wiring::Box>(at(switch_count)), ends};
  // A switch's first cable comes from below.
  for (const Wiring::Cable& cable : ends) {
    if (wiring.is_host(cable.to) || wiring.box(cable.to).group != none) continue;
    wiring.switches[at(cable.to - host_count)].group =
        wiring.is_host(cable.from) ? topology.host(cable.from).parent
                                   : topology.switch_at(wiring.box(cable.from).group).parent;
  }
  std::vector<int> members(topology.switches().size());
  for (const Wiring::Box& box : wiring.switches) ++members[at(box.group)];
  std::vector<int> named(members.size());
  for (Wiring::Box& box : wiring.switches) {
    box.name = topology.switch_at(box.group).name;
    if (members[at(box.group)] > 1) box.name += fmt::format(".{}", named[at(box.group)]++);
  }
  return wiring;
}

void build_over_hosts(const std::shared_ptr<Shape>& shape, Topology& topology, const Link& cable) {
  Fabric fabric{.is_directed = true};
  std::vector<Fabric::Node> nodes;
  while (count_of(nodes) < shape->host_count)
    nodes.push_back(fabric.add_host(topology, count_of(nodes)));
  shape->build(topology, fabric, 0, nodes, cable);
  Findings unused("");
  arrange(std::move(fabric), topology, unused);
  topology.routing = shape;
}

void Shape::cross_limiter(Route& route, int node) const {
  if (first_limiter != none) route.push_back({first_limiter + node});
}

}  // namespace mpitwin::topology
