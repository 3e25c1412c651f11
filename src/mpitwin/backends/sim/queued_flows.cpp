#include "mpitwin/backends/sim/queued_flows.hpp"

#include <simgrid/s4u/Engine.hpp>

namespace mpitwin::simulator {

double QueuedFlows::admit(const twin::Message& message, double delay) {
  const seam::Flow flow = seam::Flow::newest();
  newcomer_ = flow.identity();
  if (!twin::Queues::are_built_by(message.bytes)) return queues_.admit(*this, 0, message, delay);
  const auto [entry, is_new] = slots_.try_emplace(flow.identity(), count_of(flows_));
  if (is_new) flows_.push_back(flow);
  return queues_.admit(*this, entry->second, message, delay);
}

void QueuedFlows::follow() {
  newcomer_ = nullptr;
  queues_.follow(*this, simgrid::s4u::Engine::get_clock());
}

void QueuedFlows::list(std::vector<twin::Queues::Flow>& flows) {
  const double now = simgrid::s4u::Engine::get_clock();
  seam::Flow::for_each([&](seam::Flow flow) {
    if (flow.identity() == newcomer_) return;
    if (!twin::Queues::are_built_by(flow.bytes() - twin::smpi_envelope)) return;
    // One that QuickSharing holds has queues of its own.
    if (const auto slot = slots_.find(flow.identity()); slot != slots_.end())
      flows.push_back({slot->second, flow.bytes_left(now), flow.has_begun_to_flow()});
  });
}

}  // namespace mpitwin::simulator
