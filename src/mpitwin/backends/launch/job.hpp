#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/backends/options.hpp"
#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/kernels/roll_call.hpp"
#include "mpitwin/results/result.hpp"
#include "mpitwin/scenario/scenario.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::launch {

/// One start of an MPI program: our rank program, or the user's own.
struct Job {
  /// With its edits and the scenario's faults applied. `sim` and `emu` always have one.
  std::optional<topology::Topology> platform;
  /// If there are faults: the same without them, which is what kernels plan for.
  std::optional<topology::Topology> healthy_platform;
  /// Where `platform` was read from, and where our ranks read it again.
  std::string platform_file;
  /// If it was edited: what our ranks read in place of that file. It knows of no fault.
  std::shared_ptr<const process::MemoryFile> edited_platform;
  /// For `sim`: `platform` as SimGrid's XML, unless SimGrid can load `platform_file` as it is.
  std::shared_ptr<const process::MemoryFile> rewritten_platform;
  int ranks = 0;
  /// The host of each rank, and then of each that will be spawned. Under real MPI it may be empty,
  /// which leaves them to the launcher.
  std::vector<std::string> hosts;
  /// Set if `hosts` are drawn anew for each launch, from its seed.
  std::function<std::vector<std::string>(std::uint64_t)> draw_hosts;
  /// On real machines: whether each rank is to have a core of its own.
  bool binds = false;
  /// The program and its arguments. A simulation that needs no ranks has none.
  std::vector<std::string> program;
  std::uint64_t seed = 1;
  /// SimGrid options, as NAME:VALUE.
  std::vector<std::string> simulator_settings;
  /// Which launch this is, from 0.
  int launch = 0;
  /// If set, a simulation ends by printing this and the simulated time on standard error.
  std::string elapsed_marker;
  /// If set, a simulation prints this and its count of messages there now and then.
  std::string count_marker;
};

/// Places the ranks of `scenario` and applies its faults; `program` is left empty. Throws
/// InputError if the back end cannot run it.
Job plan_job(const scenario::Scenario& scenario, const Options& options);

/// The seed of launch number `launch`, from 0.
std::uint64_t launch_seed(std::uint64_t seed, int launch);

/// Gives `job` the seed of launch number `launch`, and the hosts that go with it.
void prepare_launch(Job& job, std::uint64_t seed, int launch);

/// What real or emulated ranks of `job` must find.
kernels::RollCall roll_call_for(const Job& job, const Options& options);

struct Outcome {
  process::Exit exit;
  /// Adds what the back end knows to the launch's result: settings, notes and tables, and a failure
  /// if its numbers cannot be trusted.
  std::function<void(results::Result&)> annotate;
};

/// Runs `job` to its end on `options.backend`, through one of the three below.
Outcome run_job(const Job& job, const Options& options, const process::Watch& watch);

/// Throws InputError if the simulator cannot start so many.
void require_room_for_stacks(int ranks);

Outcome run_on_sim(const Job& job, const process::Watch& watch);
Outcome run_on_mpi(const Job& job, const Options& options, const process::Watch& watch);
Outcome run_on_emu(const Job& job, const Options& options, const process::Watch& watch);

}  // namespace mpitwin::launch
