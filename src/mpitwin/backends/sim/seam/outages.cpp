#include "mpitwin/backends/sim/seam/outages.hpp"

#include <fmt/core.h>

#include <functional>
#include <set>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

namespace mpitwin::simulator::seam {
namespace {

template <class Resource>
void report_when_off(const char* kind, const std::function<bool(const std::string&)>& is_news) {
  const auto report = [kind, is_news](const Resource& resource) {
    if (resource.is_on() || !is_news(resource.get_name())) return;
    fmt::print(stderr, "mpitwin-sim: the platform's state_file turned {} '{}' off at {:g} s\n",
               kind, resource.get_name(), simgrid::s4u::Engine::get_clock());
  };
  if constexpr (requires { Resource::on_onoff_cb(report); })
    Resource::on_onoff_cb(report);
  else
    Resource::on_state_change_cb(report);
}

}  // namespace

void report_outages(const std::vector<std::string>& hosts) {
  report_when_off<simgrid::s4u::Host>(
      "host", [left = std::set(hosts.begin(), hosts.end())](const std::string& name) mutable {
        return left.erase(name) > 0;
      });
  report_when_off<simgrid::s4u::Link>(
      "link", [told = std::set<std::string>()](const std::string& name) mutable {
        return told.insert(name).second;
      });
}

}  // namespace mpitwin::simulator::seam
