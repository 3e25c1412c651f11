#include <simgrid/forward.h>
#include <simgrid/version.h>

#include <algorithm>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/NetZone.hpp>

#include "mpitwin/backends/sim/seam/seam.hpp"

namespace mpitwin::simulator::seam {

std::string with_cluster_in_zone(std::string platform) {
  if (SIMGRID_VERSION_MAJOR < 4) return platform;
  for (auto at = platform.find('<'); at != std::string::npos; at = platform.find('<', at + 1)) {
    const std::string_view rest = std::string_view(platform).substr(at);
    if (rest.starts_with("<zone") || rest.starts_with("<AS")) break;
    if (rest.starts_with("<!--")) at += std::min(rest.find("-->"), rest.size());
    if (!rest.starts_with("<cluster")) continue;
    const std::string_view tag = rest.substr(0, rest.find('>'));
    const std::size_t end =
        tag.ends_with('/') ? tag.size() : rest.find('>', rest.find("</cluster"));
    if (end >= rest.size() || tag.find("topology") == std::string_view::npos) break;
    return platform.insert(at + end + 1, "</zone>")
        .insert(at, "<zone id='mpitwin:platform' routing='Full'>");
  }
  return platform;
}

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
