#include "mpitwin/simulator/queues.hpp"

#include <algorithm>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Link.hpp>

namespace mpitwin::simulator {

Queues::Queues(const topology::Topology& platform) : limits_(model::read_queue_limits(platform)) {
  if (!limits_) return;
  double fastest = 0;
  for (const topology::Link& link : platform.links()) fastest = std::max(fastest, link.bandwidth);
  for (const topology::Host& host : platform.hosts()) {
    // A tree's message crosses all of a host's links; in other networks they are alternatives.
    double narrowest = fastest;
    double together = 0;
    for (const topology::LinkId id : host.uplinks) {
      narrowest = std::min(narrowest, platform.link(id).bandwidth);
      together += platform.link(id).bandwidth;
    }
    adapters_.emplace_back(platform.is_tree() ? narrowest : std::max(together, narrowest),
                           *limits_);
  }
}

double Queues::admit(double bytes, topology::HostId from, topology::HostId to,
                     const std::vector<simgrid::s4u::Link*>& route) {
  if (!limits_ || from == to) return 0;
  route_.clear();
  for (const simgrid::s4u::Link* link : route) {
    if (!link->is_shared()) continue;
    route_.push_back(&links_.try_emplace(link, link->get_bandwidth(), *limits_).first->second);
  }
  const std::uint64_t connection = at(from) * adapters_.size() + at(to);
  return model::queue_along(adapters_[at(from)], route_,
                            {simgrid::s4u::Engine::get_clock(), bytes, connection});
}

}  // namespace mpitwin::simulator
