#include "mpitwin/backends/sim/program_study.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <xbt/config.hpp>

#include "mpitwin/backends/sim/breakdown.hpp"
#include "mpitwin/backends/sim/seam/requests.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/trace/signals.hpp"

namespace mpitwin::simulator {
namespace {

namespace signals = trace::signals;

std::string study_option(const char* name) { return simgrid::config::get_value<std::string>(name); }

void end_with_job(const std::string& marker) {
  fmt::print(stderr, "{}{}\n", marker, simgrid::s4u::Engine::get_clock());
  print_breakdown(marker + "breakdown ");
  std::fflush(nullptr);
  std::_Exit(0);
}

/// The neighbour's actors follow the job's. It never ends, so the simulation does with the job.
void run_beside(std::size_t ranks, const std::vector<std::string>& hosts,
                const std::string& marker) {
  const auto running = std::make_shared<std::size_t>(ranks);
  simgrid::s4u::Actor::on_creation_cb([=, unborn = ranks](const simgrid::s4u::Actor& rank) mutable {
    if (unborn == 0) return;
    rank.on_exit([running, marker](bool /*killed*/) {
      if (--*running == 0) end_with_job(marker);
    });
    if (--unborn > 0) return;
    seam::start_second_job(hosts, study_option(signals::player_option), "mpitwin_run_neighbour",
                           study_option(signals::neighbour_option));
  });
}

}  // namespace

void declare_study_options() {
  for (const char* name : {signals::breakdown_option, signals::player_option,
                           signals::neighbour_hosts_option, signals::neighbour_option})
    simgrid::config::declare_flag<std::string>(name, "For mpitwin's own use", "");
}

std::vector<std::string> prepare_study(std::vector<std::string> hosts, const std::string& marker) {
  if (!study_option(signals::breakdown_option).empty()) {
    watch_where_time_goes(hosts);
    simgrid::s4u::Engine::on_simulation_end_cb(
        [marker] { print_breakdown(marker + "breakdown "); });
  }
  if (study_option(signals::neighbour_option).empty()) return hosts;
  const std::string listing = read_file(study_option(signals::neighbour_hosts_option));
  const std::vector<std::string_view> lines = lines_of(trim(listing));
  run_beside(hosts.size(), {lines.begin(), lines.end()}, marker);
  hosts.insert(hosts.end(), lines.begin(), lines.end());
  return hosts;
}

}  // namespace mpitwin::simulator
