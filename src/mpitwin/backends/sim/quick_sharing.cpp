#include "mpitwin/backends/sim/quick_sharing.hpp"

#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <string>

#include "mpitwin/base/simulator_properties.hpp"

namespace mpitwin::simulator {

std::optional<double> QuickSharing::take(const seam::Links& links, const twin::Message& message,
                                         const twin::Passage& passage) {
  simgrid::s4u::Engine& engine = *simgrid::s4u::Engine::get_instance();
  static const std::string property = simulator_properties::quick_sharing;
  const char* const wish = engine.get_netzone_root()->get_property(property);
  if (wish == nullptr || *wish != 'y' || message.route.latency == 0) return std::nullopt;
  if (!carrier_) {
    for (const simgrid::s4u::Link* link : engine.get_all_links()) {
      lane_of_link_[link] = count_of(lane_bandwidths_);
      lane_bandwidths_.push_back(link->get_bandwidth());
    }
    carrier_.emplace(lane_bandwidths_, queues_).prepare(plan::playback::Carrier::most_laxity);
  }
  lanes_.clear();
  for (const simgrid::s4u::Link* link : links) {
    if (link->is_shared()) lanes_.push_back(lane_of_link_.at(link));
  }
  if (lanes_.empty()) return std::nullopt;

  if (idle_ids_.empty()) {
    idle_ids_.push_back(count_of(held_));
    held_.push_back(seam::Flow::newest());
  }
  held_[at(idle_ids_.back())] = seam::Flow::newest();
  carrier_->carry(idle_ids_.back(), -1, lanes_, message, passage);
  idle_ids_.pop_back();
  carrier_->share(message.now);
  alarm_.set_no_later_than(carrier_->next_time());
  constexpr double for_ever = 1e12;
  return for_ever / message.route.latency;
}

void QuickSharing::catch_up() {
  if (!carrier_) return;
  std::vector<int> none;
  carrier_->share(carrier_->step(none, arrived_));
  for (const int id : arrived_) held_[at(id)].finish();
  idle_ids_.insert(idle_ids_.end(), arrived_.begin(), arrived_.end());
  if (!carrier_->is_idle()) alarm_.set_no_later_than(carrier_->next_time());
}

}  // namespace mpitwin::simulator
