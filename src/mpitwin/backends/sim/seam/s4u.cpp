#include <simgrid/version.h>

#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/NetZone.hpp>

#include "mpitwin/backends/sim/seam/seam.hpp"

namespace mpitwin::simulator::seam {

const char* platform_property(const std::string& name) {
  const simgrid::s4u::NetZone* const root =
      simgrid::s4u::Engine::get_instance()->get_netzone_root();
  // SimGrid 4 puts a zone of its own around the platform's.
  return (SIMGRID_VERSION_MAJOR < 4 ? root : root->get_children().front())->get_property(name);
}

void start_actor(const std::string& name, const std::function<void()>& code) {
  simgrid::s4u::Host* const host = simgrid::s4u::this_actor::get_host();
#if SIMGRID_VERSION < 40000
  simgrid::s4u::Actor::create(name, host, code);
#elif SIMGRID_VERSION < 40100
  simgrid::s4u::Engine::add_actor(name, host, code);
#else
  host->add_actor(name, code);
#endif
}

}  // namespace mpitwin::simulator::seam
