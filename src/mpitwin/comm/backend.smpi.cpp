#include "mpitwin/comm/backend.hpp"

#include <fmt/core.h>
#include <simgrid/version.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Barrier.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <xbt/config.hpp>

#include "mpitwin/base/simulator_properties.hpp"
#include "mpitwin/comm/spawn.hpp"

namespace mpitwin::comm {

Capabilities capabilities() { return {.simulated = true, .one_address_space = true}; }

bool repeats_exactly() { return platform_property(simulator_properties::exact).has_value(); }

void share_links_quickly(bool wanted) {
  // A link that a profile turns off would end flows behind mpitwin-sim's back.
  const bool is_possible = platform_property(simulator_properties::can_share_quickly).has_value();
  simgrid::s4u::Engine::get_instance()->get_netzone_root()->set_property(
      simulator_properties::quick_sharing, wanted && is_possible ? "yes" : "no");
}

void before_init() {}

void after_init() {
  // By default MPI_Test sleeps 100 us, and longer after every miss of any rank, which would starve
  // whatever polls between its messages.
  simgrid::config::set_default("smpi/test", 1e-7);
  simgrid::config::set_default("smpi/grow-injected-times", false);
  // The kernels time communication, and must repeat exactly under stock smpirun too.
  simgrid::config::set_default("smpi/simulate-computation", false);
}

void before_finalize() {}

void pause(double seconds) {
  if (seconds > 0) simgrid::s4u::this_actor::sleep_for(seconds);
}

void pause_until(double time) { pause(time - MPI_Wtime()); }

void keep_core() {}

void idle_until(double time) { pause_until(time); }

void wait_quietly(MPI_Request& request) { MPI_Wait(&request, MPI_STATUS_IGNORE); }

void abort_job(int status) {
  // SMPI's own MPI_Abort exits 0.
  std::fflush(nullptr);
  std::_Exit(status);
}

void on_deadlock(const std::function<void()>& handler) {
  simgrid::s4u::Engine::on_deadlock_cb(handler);
}

std::span<std::byte> folded_memory(Bytes bytes) {
  // One region serves all ranks: a mapping each would exhaust vm.max_map_count. Outgrown regions
  // may still be in use and are kept; they are only address space.
  static std::span<std::byte> region;
  if (bytes > region.size()) {
    const Bytes size = std::bit_ceil(std::max(bytes, MiB));
    region = {static_cast<std::byte*>(smpi_shared_malloc(size, "mpitwin", std::countr_zero(size))),
              size};
  }
  return region.first(bytes);
}

std::function<void()> instant_barrier(int ranks) {
  return
      [barrier = simgrid::s4u::Barrier::create(static_cast<unsigned>(ranks))] { barrier->wait(); };
}

std::string library_version() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  sg_version_get(&major, &minor, &patch);
  const std::string imitated = platform_property(simulator_properties::library).value_or("");
  return fmt::format("SimGrid SMPI {}.{}.{}{}", major, minor, patch,
                     imitated.empty() ? "" : " with the collectives of " + imitated);
}

std::map<std::string, std::string> library_settings() {
  using simgrid::config::get_value;
  return {
      {"network/model", get_value<std::string>("network/model")},
      {"smpi/coll-selector", get_value<std::string>("smpi/coll-selector")},
      {"smpi/simulate-computation", get_value<bool>("smpi/simulate-computation") ? "yes" : "no"}};
}

std::string latest_algorithm(const std::string& collective) {
  using simgrid::config::get_value;
  if (const auto ours = platform_property((simulator_properties::algorithm + collective).c_str()))
    return *ours;
  const std::string option = "smpi/" + (collective == "broadcast" ? "bcast" : collective);
  const std::string chosen = get_value<std::string>(option.c_str());
  return "SMPI's " + (chosen.empty() ? get_value<std::string>("smpi/coll-selector") : chosen);
}

}  // namespace mpitwin::comm
