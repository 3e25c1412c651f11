#include "mpitwin/simulator/hooks.hpp"

#include <algorithm>
#include <functional>
#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <xbt/config.hpp>

namespace mpitwin::simulator {

void install_hooks(std::uint64_t /*seed*/) {
  if (simgrid::config::get_value<std::string>("network/model") != "CM02" ||
      !simgrid::config::is_default("network/bandwidth-factor")) {
    return;
  }
  simgrid::s4u::Engine::get_instance()->get_netzone_root()->get_network_model()->set_bw_factor_cb(
      [](double size, auto&&...) { return size / std::max(size - 16, 1e-3); });
}

}  // namespace mpitwin::simulator
