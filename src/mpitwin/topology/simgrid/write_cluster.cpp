#include <algorithm>
#include <cmath>

#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/shapes/shape.hpp"
#include "mpitwin/topology/simgrid/values.hpp"

namespace mpitwin::topology {
namespace {

/// Whether `link` is `cables` of `model` side by side.
bool is_bundle_of(const Link& link, const Link& model, int cables = 1) {
  return std::abs(link.bandwidth / (cables * model.bandwidth) - 1) < 1e-12 &&
         link.latency == model.latency && link.sharing == model.sharing && link.props.empty();
}

bool is_regular(const Topology& topology, const Shape& shape) {
  for (int link = 0; link < count_of(shape.cables); ++link) {
    if (!is_bundle_of(topology.link(shape.first_link + link), topology.link(shape.first_link),
                      shape.cables[at(link)]))
      return false;
  }
  const Host& first = topology.host(0);
  return std::ranges::all_of(topology.hosts(), [&](const Host& host) {
    if (host.cores != first.cores || host.speed != first.speed || host.props != first.props)
      return false;
    if (host.loopback == none || first.loopback == none) return host.loopback == first.loopback;
    return topology.link(host.loopback).sharing == Sharing::fat_pipe &&
           is_bundle_of(topology.link(host.loopback), topology.link(first.loopback));
  });
}

}  // namespace

std::optional<Attributes> cluster_attributes(const Topology& topology) {
  const Shape* const shape = topology.routing ? topology.routing->shape() : nullptr;
  if (shape == nullptr || shape->name.radical.empty() || !shape->fits_simgrid() ||
      is_adaptive(topology) || has_failures(topology) || !is_regular(topology, *shape))
    return std::nullopt;
  const Host& host = topology.host(0);
  const Link& cable = topology.link(shape->first_link);
  Attributes attributes{{"id", shape->name.id},
                        {"prefix", shape->name.prefix},
                        {"suffix", shape->name.suffix},
                        {"radical", shape->name.radical},
                        {"speed", speed_text(host.speed)},
                        {"topology", shape->name.kind},
                        {"topo_parameters", shape->name.parameters},
                        {"bw", bandwidth_text(cable.bandwidth)},
                        {"lat", latency_text(cable.latency)},
                        {"sharing_policy", policy_name(cable.sharing)}};
  if (host.cores > 1) attributes.emplace_back("core", std::to_string(host.cores));
  if (host.loopback != none) {
    attributes.emplace_back("loopback_bw", bandwidth_text(topology.link(host.loopback).bandwidth));
    attributes.emplace_back("loopback_lat", latency_text(topology.link(host.loopback).latency));
  }
  if (shape->first_limiter != none) {
    attributes.emplace_back("limiter_link",
                            bandwidth_text(topology.link(shape->first_limiter).bandwidth));
  }
  return attributes;
}

}  // namespace mpitwin::topology
