#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mpitwin/topology/fabric/fabric.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/mesh/wiring.hpp"

namespace mpitwin::topology {

/// The attributes of a `<cluster>` that is a fat tree, torus or dragonfly, less its links' values.
struct ShapeName {
  std::string id;
  std::string prefix;
  std::string suffix;
  /// Empty if the hosts have other names.
  std::string radical;
  /// "FAT_TREE", "TORUS" or "DRAGONFLY".
  std::string kind;
  std::string parameters;
};

/// Such a cluster's links, and its routes as SimGrid 3.32 computes them.
struct Shape : WiredRouting {
  /// Throws InputError if the parameters are malformed or past the limits.
  static std::shared_ptr<Shape> named(const ShapeName& name);

  /// Adds the links, each like `cable`, and the switches over the `host_count` hosts from `first`,
  /// whose nodes in `fabric` are `host_nodes`. Returns the top switch's node.
  Fabric::Node build(Topology& topology, Fabric& fabric, HostId first,
                     const std::vector<Fabric::Node>& host_nodes, const Link& cable);
  /// Gives each host and switch a link that all its traffic crosses.
  void add_limiters(Topology& topology, double bandwidth);

  const Shape* shape() const override { return this; }
  /// For a shape that has all of the topology's hosts.
  Wiring wiring(const Topology& topology) const override;
  /// Whether a `<cluster>` can have this shape. The second throws InputError if not.
  virtual bool fits_simgrid() const { return true; }
  virtual void require_simgrid_routes() const {}

  ShapeName name;
  int host_count = 0;
  int switch_count = 0;
  HostId first_host = 0;
  LinkId first_link = 0;
  /// For each link from `first_link`, how many parallel cables it stands for.
  std::vector<int> cables;
  /// For each of those links, with the shape's own hosts counted from 0.
  std::vector<Wiring::Cable> ends;
  /// The hosts' limiters and then the switches', or `none`.
  LinkId first_limiter = none;

 protected:
  struct Builder {
    Topology& topology;
    Fabric& fabric;
    const std::vector<Fabric::Node>& host_nodes;
    const Link& cable;
  };
  virtual Fabric::Node add_network(const Builder& builder) = 0;
  LinkId add_cable(const Builder& builder, std::string link_name, Wiring::Cable cable,
                   int parallel = 1);
  /// `node` counts the hosts and then the switches.
  void cross_limiter(Route& route, int node) const;
};

// One for each kind, from the numbers of `topo_parameters`.
using ShapeNumbers = std::vector<std::vector<int>>;
std::shared_ptr<Shape> fat_tree_shape(const ShapeNumbers& numbers);
std::shared_ptr<Shape> torus_shape(const ShapeNumbers& numbers);
std::shared_ptr<Shape> dragonfly_shape(const ShapeNumbers& numbers);

ShapeNumbers shape_numbers(const std::string& parameters);

/// Builds `shape` over the hosts of `topology`, which has nothing else yet, and routes by it.
void build_over_hosts(const std::shared_ptr<Shape>& shape, Topology& topology, const Link& cable);

/// Throws InputError if a shape would be too large. Counts are doubles, which cannot overflow.
void require_buildable(double hosts, double links);

}  // namespace mpitwin::topology
