#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <xbt/config.hpp>

#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/backends/sim/seam/smpi_internals.hpp"

namespace mpitwin::simulator::seam {
namespace {

namespace resource = simgrid::kernel::resource;

/// SimGrid refuses a callback beside the options for factors, so it is told that they are unset
/// while it takes the callbacks.
bool hides_options = false;

resource::NetworkModelIntf& network() {
  return *simgrid::s4u::Engine::get_instance()->get_netzone_root()->get_network_model();
}

auto& flows() {
  static auto& model = dynamic_cast<resource::Model&>(network());
  return *model.get_started_action_set();
}

}  // namespace

void set_factors(const Factor& bandwidth, const Factor& latency) {
  const auto without_zones = [](const Factor& factor) {
    return [factor](double size, auto from, auto to, const Links& links, const auto& /*zones*/) {
      return factor(size, from, to, links);
    };
  };
  hides_options = true;
  network().set_bw_factor_cb(without_zones(bandwidth));
  if (latency) network().set_lat_factor_cb(without_zones(latency));
  hides_options = false;
}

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

}  // namespace mpitwin::simulator::seam

bool simgrid::config::is_default(const char* name) {
  namespace seam = mpitwin::simulator::seam;
  static const auto original =
      seam::simgrids_own(&is_default, "_ZN7simgrid6config10is_defaultEPKc");
  return seam::hides_options || original(name);
}
