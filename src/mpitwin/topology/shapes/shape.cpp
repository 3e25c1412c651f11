#include "mpitwin/topology/shapes/shape.hpp"

#include <fmt/core.h>

#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::topology {
namespace {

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

}  // namespace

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

LinkId Shape::add_cable(const Builder& builder, std::string link_name, int parallel) {
  Link link = builder.cable;
  link.name = std::move(link_name);
  link.bandwidth *= parallel;
  cables.push_back(parallel);
  return builder.topology.add_link(std::move(link));
}

void Shape::cross_limiter(Route& route, int node) const {
  if (first_limiter != none) route.push_back({first_limiter + node});
}

}  // namespace mpitwin::topology
