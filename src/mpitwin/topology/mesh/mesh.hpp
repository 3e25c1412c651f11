#pragma once

#include <memory>
#include <string>

#include "mpitwin/topology/mesh/wiring.hpp"

/// How messages travel over a network's wiring, whatever its shape, and what can happen to it.
namespace mpitwin::topology {

/// Routes `topology` statically over `wiring`: as `shape` does, if there is one and its route has
/// no failed cable, and otherwise by ShortestPaths. It sets the uplinks too.
void route_over(Topology& topology, Wiring wiring, std::shared_ptr<const Shape> shape = nullptr);

/// The same over the wiring and shape that it has.
void route_over_own_wiring(Topology& topology);

/// Whether `route_over` gave it its routes.
bool is_mesh(const Topology& topology);

/// Static routes keep to one path, on which flows may collide. With adaptive ones, the cables of a
/// tier that leave the same switch or group are a pool, which is a further link of their summed
/// bandwidth. A route then crosses pools, and fat pipes that hold one flow to one cable a rail.
/// `topology` must be wired.
void set_adaptive(Topology& topology, bool is_adaptive);
bool is_adaptive(const Topology& topology);
/// Lets the pools follow edits to their cables.
void refresh_pools(Topology& topology);

/// The route if routing were static.
Route static_route(const Topology& topology, HostId from, HostId to);
/// A cable of those that a pool or its fat pipe stands for; any other link itself.
LinkId cable_behind(const Topology& topology, LinkId id);

bool has_failures(const Topology& topology);
/// `what` is a real switch, a link, or "A--B" for the first working cable between two switches or
/// hosts. Routes go round it. Throws InputError.
void fail(Topology& topology, const std::string& what);

}  // namespace mpitwin::topology
