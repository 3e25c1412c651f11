#include "mpitwin/plan/playback/cargo.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace mpitwin::plan::playback {

Cargo::Cargo(const Stage& stage)
    : stage_(&stage), recent_ways_(std::bit_ceil(16 * at(std::min(stage.ranks(), 1 << 16))), -1) {}

int Cargo::add(int sender, int receiver, double bytes, double copies,
               const twin::Stretch& stretch) {
  messages_.push_back({bytes, static_cast<float>(copies),
                       way_between(stage_->hosts[at(sender)], stage_->hosts[at(receiver)]),
                       stretch});
  return size() - 1;
}

int Cargo::way_between(topology::HostId from, topology::HostId to) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  const std::uint64_t hash = (at(from) * golden_ratio >> 32U) + at(to);
  int& recent = recent_ways_[hash & (recent_ways_.size() - 1)];
  if (recent >= 0 && ways_[at(recent)].from == from && ways_[at(recent)].to == to) return recent;

  const topology::Topology& platform = *stage_->platform;
  const topology::Route route = platform.route(from, to);
  Way way{
      .from = from,
      .to = to,
      .values = {platform.latency(route), platform.bandwidth(route)},
      .first_lane = count_of(lanes_),
      .lanes = count_of(route),
      .in_order = from != to && stage_->ranks_on[at(from)] == 1 && stage_->ranks_on[at(to)] == 1};
  for (const topology::Hop hop : route) {
    const int lane = 2 * hop.link + (hop.down ? 1 : 0);
    if (platform.link(hop.link).sharing == topology::Sharing::fat_pipe) {
      lanes_.push_back(lane);
    } else {
      lanes_.insert(lanes_.begin() + way.first_lane + way.shared_lanes++, lane);
    }
  }
  ways_.push_back(way);
  return recent = count_of(ways_) - 1;
}

}  // namespace mpitwin::plan::playback
