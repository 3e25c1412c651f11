#include "mpitwin/backends/sim/simulate.hpp"

#include <fmt/core.h>
#include <smpi/smpi.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <xbt/config.hpp>

#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/backends/sim/census.hpp"
#include "mpitwin/backends/sim/collectives/library.hpp"
#include "mpitwin/backends/sim/hooks.hpp"
#include "mpitwin/backends/sim/program_study.hpp"
#include "mpitwin/backends/sim/seam/outages.hpp"
#include "mpitwin/backends/sim/seam/routes.hpp"
#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/backends/sim/settings.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/simulator_properties.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/plan/playback/stage.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/simgrid/stored_mesh.hpp"
#include "mpitwin/twin/terms/noise.hpp"

namespace mpitwin::simulator {
namespace {

namespace config = simgrid::config;
using simgrid::s4u::Engine;

bool receiving_takes_time(const std::optional<LoadedTwin>& loaded) {
  if (!loaded || loaded->twin.levels.empty()) return !config::is_default("smpi/or");
  return std::ranges::any_of(loaded->twin.levels, [](const twin::Level& level) {
    return std::ranges::max(level.costs, {}, &twin::Cost::receive).receive > 0;
  });
}

/// SimGrid splits a `--cfg` argument at these.
bool survives_command_line(const std::string& setting) {
  return setting.find_first_of(" \t\n,") == std::string::npos;
}

std::vector<std::string> respelled(std::vector<std::string> settings) {
  for (std::string& setting : settings) {
    const std::size_t colon = setting.find(':');
    setting.replace(0, colon,
                    seam::option_for(setting.substr(0, colon), setting.substr(colon + 1)));
  }
  return settings;
}

void apply_late_settings(const Options& options) {
  config::set_value("smpi/hostfile", options.hostfile);
  // Traces are named from there, even if SimGrid reads a copy of the platform.
  config::set_as_string("path", std::filesystem::absolute(options.platform).parent_path());
  for (const std::string& setting : respelled(options.settings)) {
    if (survives_command_line(setting)) continue;
    const std::size_t colon = setting.find(':');
    config::set_as_string(setting.substr(0, colon).c_str(), setting.substr(colon + 1));
  }
}

std::vector<std::string> read_rank_hosts(const std::string& hostfile) {
  const std::string text = read_file(hostfile);
  if (text.find('\r') != std::string::npos) {
    throw InputError({hostfile}, "SimGrid needs its lines to end in LF, not CRLF");
  }
  std::vector<std::string> hosts;
  std::size_t line = 0;
  for (const std::string_view name : lines_of(text)) {
    ++line;
    if (name.empty()) continue;
    if (Engine::get_instance()->host_by_name_or_null(hosts.emplace_back(name)) == nullptr) {
      throw InputError({hostfile, line}, fmt::format("the platform has no host '{}'", name));
    }
  }
  if (hosts.empty()) throw InputError({hostfile}, "it names no host");
  return hosts;
}

[[noreturn]] void exit_now(int status, std::string_view message) {
  fmt::print(stderr, "mpitwin-sim: {}\n", message);
  std::fflush(nullptr);
  std::_Exit(status);
}

/// SimGrid's parser cannot be unwound.
void exit_if_refused(const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError& error) {
    exit_now(exit_bad_input, error.what());
  }
}

void exit_on_deadlock() {
  // Handlers run in the order of their arrival. One that arrives during the deadlock comes after
  // the program's own, which may know the phase that is stuck.
  Engine::on_deadlock_cb([] {
    Engine::on_deadlock_cb([] {
      exit_now(exit_run_failed,
               fmt::format("deadlock at {:g} s of simulated time", Engine::get_clock()));
    });
  });
}

/// SMPI's MPI_Abort kills every rank and reports success.
void watch_for_abort(bool& aborted) {
  simgrid::s4u::Actor::on_creation_cb([&aborted](const simgrid::s4u::Actor& actor) {
    actor.on_exit([&aborted](bool killed) {
      int finalized = 0;
      if (killed) PMPI_Finalized(&finalized);
      aborted = aborted || (killed && finalized == 0);
    });
  });
}

void warn_unless_overridden() {
  Engine::on_simulation_end_cb([] {
    if (seam::has_been_overridden() || Engine::get_clock() == 0) return;
    fmt::print(
        stderr,
        "mpitwin-sim: warning: this SimGrid was linked with -Bsymbolic-functions, so scans and "
        "non-blocking collectives ran SMPI's linear algorithms; build it without\n");
  });
}

void tell_ranks_of(const std::optional<LoadedTwin>& loaded, const std::string& platform_text) {
  if (plan::playback::mentions_profiles(platform_text)) return;
  simgrid::s4u::NetZone& zone = *Engine::get_instance()->get_netzone_root();
  zone.set_property(simulator_properties::can_share_quickly, "yes");
  if (loaded && (twin::has_noise(loaded->twin) || loaded->twin.burst > 0)) return;
  if (!config::get_value<bool>("smpi/simulate-computation"))
    zone.set_property(simulator_properties::exact, "yes");
}

void equip(const std::optional<LoadedTwin>& loaded, const std::vector<std::string>& hosts,
           const Options& options) {
  const std::vector<std::string> of_all_jobs = prepare_study(hosts, options.elapsed_marker);
  install_hooks(loaded, of_all_jobs, options.seed);
  seam::report_outages(hosts);
  collectives::install(loaded ? loaded->twin : twin::Twin{}, of_all_jobs, options.settings);

  const std::string& marker = options.elapsed_marker;
  if (marker.empty()) return;
  if (loaded && !loaded->twin.levels.empty()) report_basis(*loaded, hosts, marker + "basis ");
  Engine::on_simulation_end_cb([&marker] {
    fmt::print(stderr, "{}{}\n", marker, Engine::get_clock());
    for (const std::string& algorithm : collectives::algorithms_run())
      fmt::print(stderr, "{}algorithm {}\n", marker, algorithm);
  });
}

}  // namespace

int simulate(const Options& options) {
  for (const std::string& path : {options.platform, options.hostfile, options.program.front()}) {
    if (!std::filesystem::is_regular_file(path)) throw InputError({path}, "no such file");
  }
  std::vector<std::string> words{"mpitwin-sim", "--log=root.thres:warning"};
  for (const std::string& setting : respelled(options.settings)) {
    if (survives_command_line(setting)) words.push_back("--cfg=" + setting);
  }
  seam::declare_factor_options();
  declare_study_options();
  std::optional<process::MemoryFile> copy;
  const std::string given = read_file(options.platform);
  if (const auto text = seam::with_cluster_in_zone(seam::with_factors_diverted(given));
      text != given)
    copy.emplace(text);
  words.push_back(copy ? copy->path() : std::filesystem::absolute(options.platform).string());

  // SimGrid takes `--help`, `--cfg` and `--` for itself wherever they stand. So it is shown
  // stand-ins, and the program's arguments replace them once it has looked.
  std::vector<std::string> program = options.program;
  std::vector<char*> argv(words.size() + program.size(), words.front().data());
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  argv.back() = nullptr;

  std::optional<LoadedTwin> twin = load_twin(options.platform);
  bool aborted = false;
  Engine::on_platform_creation_cb([&] {
    apply_late_settings(options);
    exit_if_refused([&] { settle_options(twin); });
    if (twin) twin::set_pace_of_launch(twin->twin, options.launch);
  });
  Engine::on_platform_created_cb([&] {
    for (std::size_t i = 1; i < program.size(); ++i) argv[1 + i] = program[i].data();
    if (given.find(topology::stored_mesh_marker) != std::string::npos) {
      exit_if_refused([&] {
        seam::take_routes_from(twin ? twin->platform : topology::parse(given, options.platform));
      });
    }
    exit_if_refused([&] { equip(twin, read_rank_hosts(options.hostfile), options); });
    tell_ranks_of(twin, given);
    watch_for_abort(aborted);
    if (!receiving_takes_time(twin)) seam::wait_for_requests_in_order();
    if (!config::get_value<bool>("smpi/simulate-computation")) seam::time_ranks_by_the_wall_clock();
  });
  exit_on_deadlock();
  warn_unless_overridden();

  const std::string executable = std::filesystem::absolute(program.front());
  const int status = smpi_main(executable.c_str(), static_cast<int>(argv.size()) - 1, argv.data());
  if (status == 0 && aborted) exit_now(exit_run_failed, "a rank aborted before MPI_Finalize");
  // The system keeps only the low byte, which must not turn a failure into success.
  return status != 0 && status % 256 == 0 ? exit_run_failed : status;
}

}  // namespace mpitwin::simulator
