// SimGrid asks the zone of a message's hosts for its route. So the hosts move to a zone of ours.
#include "mpitwin/backends/sim/seam/routes.hpp"

#include <fmt/core.h>
#include <simgrid/forward.h>
#include <simgrid/version.h>

#include <simgrid/kernel/routing/NetPoint.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <utility>
#include <vector>

namespace mpitwin::simulator::seam {
namespace {

namespace routing = simgrid::kernel::routing;

class ZoneOfTopology : public routing::NetZoneImpl {
 public:
  explicit ZoneOfTopology(topology::Topology platform)
      : NetZoneImpl("mpitwin:fabric"),
        platform_(std::move(platform)),
        lanes_(2 * platform_.links().size()) {
    const simgrid::s4u::Engine& engine = *simgrid::s4u::Engine::get_instance();
    const NetZoneImpl& root = *engine.get_netzone_root()->get_impl();
    set_network_model(root.get_network_model());
    set_cpu_pm_model(root.get_cpu_pm_model());
    set_cpu_vm_model(root.get_cpu_vm_model());
    set_disk_model(root.get_disk_model());
    set_host_model(root.get_host_model());
    // A point's id is its position in its zone.
    for (const topology::Host& host : platform_.hosts())
      engine.host_by_name(host.name)->get_netpoint()->set_englobing_zone(this);
  }

 private:
  void get_local_route(const routing::NetPoint* from, const routing::NetPoint* to,
                       routing::Route* route, double* latency) override {
    for (const topology::Hop hop :
         platform_.route(static_cast<int>(from->id()), static_cast<int>(to->id()))) {
      route->link_list_.push_back(lane_of(hop).get_impl());
      if (latency != nullptr) *latency += platform_.link(hop.link).latency;
    }
  }

  /// A job crosses few of a large fabric's links, so each is made when it is first needed.
  const simgrid::s4u::Link& lane_of(topology::Hop hop) {
    simgrid::s4u::Link*& lane = lanes_[2 * at(hop.link) + (hop.down ? 1 : 0)];
    if (lane != nullptr) return *lane;
    const topology::Link& link = platform_.link(hop.link);
    const std::string name = fmt::format("mpitwin:{}:{:d}:{}", hop.link, hop.down, link.name);
#if SIMGRID_VERSION < 40000
    lane = create_link(name, {link.bandwidth});
#else
    lane = add_link(name, {link.bandwidth});
#endif
    lane->set_latency(link.latency);
    if (link.sharing == topology::Sharing::fat_pipe)
      lane->set_sharing_policy(simgrid::s4u::Link::SharingPolicy::FATPIPE);
    return *lane->seal();
  }

  topology::Topology platform_;
  std::vector<simgrid::s4u::Link*> lanes_;
};

/// It is no child of the platform's sealed zones, and outlasts them.
const ZoneOfTopology* zone_of_topology = nullptr;

}  // namespace

void take_routes_from(topology::Topology platform) {
  zone_of_topology = new ZoneOfTopology(std::move(platform));
}

}  // namespace mpitwin::simulator::seam
