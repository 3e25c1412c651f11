#include "mpitwin/twin/network.hpp"

#include <algorithm>

namespace mpitwin::twin {

Network::Network(const Twin& twin, const topology::Topology& platform, std::uint64_t seed)
    : levels_(twin, platform), traffic_(count_of(platform.hosts()), seed, twin.burst) {
  if (twin.node) memory_.emplace(*twin.node, count_of(platform.hosts()));
  const auto loopback = std::ranges::find(twin.links, "loopback", &LinkKind::tier);
  if (loopback != twin.links.end()) loopback_bandwidth_ = loopback->bandwidth;
}

Passage Network::admit(Message message, const Stretch& stretch) {
  const bool is_on_node = message.from == message.to;
  const double factor = message.stretch = is_on_node ? stretch.within : stretch.between;
  const Level* const level = levels_.between(message.from, message.to);
  Passage passage = level != nullptr ? traffic_.admit(*level, message)
                                     : Passage{factor * message.route.latency,
                                               factor * message.bytes / message.route.bandwidth};
  if (!is_on_node || !memory_) return passage;

  const double edit =
      loopback_bandwidth_.value_or(message.route.bandwidth) / message.route.bandwidth;
  passage.wait += memory_->copy(message.from, message.now, message.bytes, message.copies,
                                passage.time(), factor * edit) -
                  passage.time();
  return passage;
}

double Network::overhead(double Cost::*part, topology::HostId from, topology::HostId to,
                         double bytes, const Stretch& stretch) const {
  const Level* const level = levels_.between(from, to);
  return level == nullptr
             ? 0
             : level->cost(bytes).*part * (from == to ? stretch.within : stretch.between);
}

double Network::reduce(topology::HostId host, double now, double bytes, const Stretch& stretch) {
  return memory_ ? memory_->reduce(host, now, bytes, stretch.within) : 0;
}

}  // namespace mpitwin::twin
