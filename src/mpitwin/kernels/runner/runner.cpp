#include "mpitwin/kernels/runner/runner.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>

#include "mpitwin/base/memory_limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/comm/spawn.hpp"
#include "mpitwin/kernels/collective/forcing.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/kernels/list.hpp"
#include "mpitwin/kernels/runner/heading.hpp"
#include "mpitwin/kernels/runner/journal.hpp"
#include "mpitwin/kernels/runner/shared_study.hpp"
#include "mpitwin/kernels/runner/watchdog.hpp"
#include "mpitwin/results/stream.hpp"

#define MPITWIN_DECLARE_RANK_SIDE(NAME) \
  namespace mpitwin::kernels::NAME {    \
  harness::RankSide rank_side();        \
  }
MPITWIN_KERNELS(MPITWIN_DECLARE_RANK_SIDE)

namespace mpitwin::runner {
namespace {

std::map<std::string, harness::RankSide> rank_sides() {
#define MPITWIN_RANK_SIDE(NAME) {#NAME, kernels::NAME::rank_side()},
  return {MPITWIN_KERNELS(MPITWIN_RANK_SIDE)};
}

void join_spawner() {
  for (const auto& [name, kernel] : rank_sides()) {
    if (kernel.join != nullptr) return kernel.join();
  }
}

constexpr const char* usage =
    "usage: mpirun -np N mpitwin-mpi SCENARIO RESULT [key=value...]\n"
    "       smpirun -np N -platform P.xml mpitwin-smpi SCENARIO RESULT [key=value...]";

scenario::Scenario scenario_of(const std::vector<std::string>& command) {
  if (command.size() < 3) throw InputError(usage);
  const std::string_view source = command[1];
  if (source.starts_with(results::stream::inline_scenario)) {
    return scenario::unpack(percent_decode(source.substr(results::stream::inline_scenario.size())));
  }
  return scenario::load(command[1], {command.begin() + 3, command.end()});
}

/// Only the launching command knows where the ranks were meant to be.
kernels::RollCall roll_call_of(const std::vector<std::string>& command) {
  if (comm::capabilities().simulated || command.size() < 3 ||
      !command[1].starts_with(results::stream::inline_scenario)) {
    return {};
  }
  return kernels::RollCall::from_words({command.begin() + 3, command.end()});
}

/// MPI_Finalize hangs in some libraries, with every result delivered. A rank that dies makes its
/// launcher end the job, and the launching command knows what to make of that.
void limit_shut_down(const std::vector<std::string>& command) {
  constexpr unsigned seconds = 5;
  if (!comm::capabilities().simulated && command.at(2) == results::stream::destination)
    alarm(seconds);
}

void run_scenario(const std::vector<std::string>& command, comm::Team world, Journal& journal) {
  scenario::Scenario scenario;
  std::unique_ptr<Watchdog> watchdog;
  if (world.leads()) {
    scenario = scenario_of(command);
    journal.open(command[2]);
    // Rank 0 cannot tell a slow simulation from a stuck one, but the simulator can.
    if (!comm::capabilities().simulated)
      watchdog = std::make_unique<Watchdog>(journal, scenario.timeout);
    comm::on_deadlock([&journal] { journal.fail("deadlock: every rank waits for another"); });
  }
  const std::shared_ptr<const Study> study = share_study(world, scenario, roll_call_of(command));
  comm::Clock clock;
  results::Result heading = heading_of(*study, {study->job, world, clock, journal}, command);
  if (world.leads()) journal.add(std::move(heading));

  world.meet_instantly_if_possible();
  for (const Study::Kernel& kernel : study->kernels) {
    const harness::Context context{study->job, world, clock, journal, kernel.name, kernel.folded};
    context.phase("starting");
    world.barrier();
    if (world.leads()) comm::share_links_quickly(kernel.prepared.shares_quickly);
    if (kernel.prepared.shares_quickly) {
      context.note(
          results::Note::Kind::remark,
          "links were shared by the quick method; sharing = \"exact\" leaves that to SimGrid");
    }
    // Every kernel meets a rested network, with its tokens saved. Simulated time costs nothing.
    if (study->job.is_simulated) comm::pause(1);
    rank_sides().at(kernel.name).run(context, kernel.prepared.study);
  }
  world.barrier();
  watchdog.reset();
  journal.close();
  limit_shut_down(command);
}

}  // namespace

void prepare_library(const std::vector<std::string>& command) {
  if (comm::capabilities().simulated) return;
  const auto forces = [](const scenario::KernelRequest& kernel) {
    return kernel.name == kernel_name::collective && kernel.settings.values.contains("algorithm");
  };
  try {
    if (std::ranges::any_of(scenario_of(command).kernels, forces))
      kernels::collective::allow_forcing();
  } catch (const InputError&) {
    return;  // rank 0 will say so
  }
}

void run(const std::vector<std::string>& command) {
  const comm::Team world(MPI_COMM_WORLD);
  Journal journal;
  std::string cause;
  bool refused = false;
  try {
    if (comm::was_spawned()) return join_spawner();
    return run_scenario(command, world, journal);
  } catch (const InputError& error) {
    cause = error.what();
    refused = true;
  } catch (const std::bad_alloc&) {
    cause = "a rank needs more than " + allocation_limit().describe() + "; use smaller sizes";
    refused = true;
  } catch (const std::exception& error) {
    cause = error.what();
  }
  if (!world.leads()) {
    comm::pause(2);  // if rank 0 has failed too, it speaks for all
    cause = fmt::format("rank {} on {}: {}", world.index(), comm::host_name(), cause);
  }
  if (refused) journal.refuse(cause);
  journal.fail(cause);
}

}  // namespace mpitwin::runner
