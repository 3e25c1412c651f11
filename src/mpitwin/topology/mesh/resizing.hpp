#pragma once

#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// Racks are the switches that have only hosts below them, pods (or a dragonfly's groups) are what
/// lies right below the top, and spines are the top's real switches.
enum class Part { racks, hosts_per_rack, pods, spines };

/// Any platform with `count` of that part. Parts are dropped from the end, and new ones copy the
/// old ones in turn, with their cables. A fat tree or dragonfly stays one if its shape allows that
/// count. Throws InputError.
Topology with_count_of(const Topology& topology, Part part, int count);

/// A torus of other sizes. Throws InputError.
Topology with_dimensions(const Topology& torus, const std::vector<int>& sizes);

}  // namespace mpitwin::topology
