#include <algorithm>
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Engine.hpp>

#include "mpitwin/backends/sim/seam/seam.hpp"

namespace mpitwin::simulator::seam {
namespace {

namespace resource = simgrid::kernel::resource;

auto& flows() {
  static resource::Model* const network = *std::ranges::find_if(
      simgrid::s4u::Engine::get_instance()->get_all_models(),
      [](const resource::Model* model) { return model->get_name().starts_with("Network"); });
  return *network->get_started_action_set();
}

}  // namespace

Flow Flow::newest() { return Flow(&flows().back()); }
std::size_t Flow::count() { return flows().size(); }
void Flow::for_each(const std::function<void(Flow)>& visit) {
  for (resource::Action& action : flows()) visit(Flow(&action));
}

double Flow::bytes() const { return action_->get_cost(); }
double Flow::bytes_left(double now) const {
  // Not get_remains(), which may end the action.
  return action_->get_remains_no_update() -
         action_->get_last_value() * (now - action_->get_last_update());
}
bool Flow::has_begun_to_flow() const {
  return action_->get_type() != resource::ActionHeap::Type::latency;
}
void Flow::set_penalty(double penalty) const { action_->set_sharing_penalty(penalty); }
void Flow::finish() const {
  action_->get_model()->get_action_heap().remove(action_);
  action_->finish(resource::Action::State::FINISHED);
}

void Alarm::set_no_later_than(double time) {
  using simgrid::kernel::timer::Timer;
  time = std::max(time, simgrid::s4u::Engine::get_clock());
  if (auto* const earlier = static_cast<Timer*>(timer_)) {
    if (earlier->get_date() <= time) return;
    earlier->remove();
  }
  timer_ = Timer::set(time, [this] {
    timer_ = nullptr;
    ring_();
  });
}

}  // namespace mpitwin::simulator::seam
