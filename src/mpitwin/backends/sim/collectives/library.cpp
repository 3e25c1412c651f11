#include "mpitwin/backends/sim/collectives/library.hpp"

#include <fmt/core.h>

#include <map>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <utility>
#include <xbt/config.hpp>

#include "mpitwin/backends/sim/collectives/calls.hpp"
#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/backends/sim/seam/smpi_internals.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/simulator_properties.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::simulator::collectives {
namespace {

using plan::collectives::Seating;
using simgrid::s4u::Engine;

/// SMPI's entry points take no context, and a process runs one simulation.
struct {
  twin::Twin twin;
  twin::Twin unruled;
  bool passes_over_rules = false;
  /// A number for the host of each rank, in the order of their actors.
  std::vector<int> host_of_rank;
  /// By communicator and root.
  std::map<std::pair<int, int>, Seating> seatings;
  std::set<std::string> algorithms_run;
  /// What the ranks last asked for, and what it means.
  std::string wish;
  std::optional<twin::NamedCall> forced;
} library;

Seating seating_by_node(MPI_Comm comm, int root) {
  const std::pair key{comm->id(), root};
  if (const auto known = library.seatings.find(key); known != library.seatings.end())
    return known->second;

  std::vector<int> hosts(at(comm->size()));
  for (int rank = 0; rank < comm->size(); ++rank) {
    const aid_t after_first = comm->group()->actor(rank) - MPI_COMM_WORLD->group()->actor(0);
    hosts[at(rank)] = library.host_of_rank.at(static_cast<std::size_t>(after_first));
  }

  constexpr std::size_t most_kept = 256;
  if (library.seatings.size() == most_kept) library.seatings.clear();
  return library.seatings.emplace(key, Seating(hosts, root)).first->second;
}

std::optional<twin::Choice> forced_choice(twin::Collective collective) {
  const char* const wish =
      Engine::get_instance()->get_netzone_root()->get_property(simulator_properties::forced);
  if (wish != nullptr && wish != library.wish) {
    library.wish = wish;
    library.forced = twin::call_named(library.twin.library, wish);
  }
  return library.forced && library.forced->collective == collective ? library.forced->forced
                                                                    : std::nullopt;
}

bool goes_by_nodes(twin::Collective collective) {
  const auto learnt = library.twin.collectives.find(collective);
  return twin::is_mpich_itself(library.twin.library) ||
         (learnt != library.twin.collectives.end() &&
          learnt->second.measure == twin::Measure::node);
}

void announce(twin::Collective collective, const twin::Choice& choice, int ranks) {
  const std::string algorithm = describe(choice);
  if (ranks > 2)
    library.algorithms_run.insert(fmt::format("{}: {}", name_of(collective), algorithm));
  const std::string property =
      fmt::format("{}{}", simulator_properties::algorithm, name_of(collective));
  simgrid::s4u::NetZone* const zone = Engine::get_instance()->get_netzone_root();
  const char* const earlier = zone->get_property(property);
  if (earlier == nullptr || earlier != algorithm) zone->set_property(property, algorithm);
}

/// The options that the platform sets only for stock smpirun give way, unless they were edited.
void withdraw_stand_ins(const std::vector<std::string>& settings) {
  const char* const listed = seam::platform_property(topology::stand_ins_prop);
  for (const std::string_view setting : words_of(listed != nullptr ? listed : "")) {
    const std::string name(setting.substr(0, setting.find(':')));
    if (topology::stand_in_options().contains(name) && std::ranges::count(settings, setting) == 0 &&
        setting == name + ':' + simgrid::config::get_value<std::string>(name))
      simgrid::config::set_value<std::string>(name.c_str(), "");
  }
}

}  // namespace

void install(const twin::Twin& twin, const std::vector<std::string>& hosts,
             const std::vector<std::string>& settings) {
  library.twin = library.unruled = twin;
  library.unruled.departures.clear();
  std::map<std::string_view, int> numbers;
  for (const std::string& host : hosts)
    library.host_of_rank.push_back(numbers.try_emplace(host, count_of(numbers)).first->second);
  withdraw_stand_ins(settings);
  Engine::get_instance()->get_netzone_root()->set_property(
      simulator_properties::library, std::string(twin::library_family(twin.library)));
  for (const std::string_view name : twin::collective_names) {
    if (!is_left_to_us(name)) continue;
    Engine::get_instance()->get_netzone_root()->set_property(
        fmt::format("{}{}", simulator_properties::own, name), "yes");
  }
  // SMPI sets its own algorithms after the platform is loaded, and before it creates the ranks.
  simgrid::s4u::Actor::on_creation_cb([is_due = true](const simgrid::s4u::Actor&) mutable {
    if (std::exchange(is_due, false)) replace_default_algorithms();
  });
}

void pass_over_rules() { library.passes_over_rules = true; }

Operation decide(plan::collectives::Call call, Bytes bytes, int root, MPI_Comm comm) {
  const twin::Twin& chooser =
      std::exchange(library.passes_over_rules, false) ? library.unruled : library.twin;
  // A communicator without an id is being made, by a broadcast that the program did not ask for.
  const bool is_made = comm->id() != MPI_UNDEFINED;
  const int ranks = comm->size();
  twin::Demand demand{ranks, bytes};
  if (is_made && goes_by_nodes(call.collective)) {
    const Seating nodes = seating_by_node(comm, root);
    demand.ranks_per_node = nodes.size_of(nodes.fullest_node());
  }
  const auto [wanted, correction] =
      is_made ? decide(chooser, call.collective, demand, forced_choice(call.collective))
              : twin::Decision{{twin::Algorithm::binomial}};
  call.choice_of_part = [demand, &chooser](twin::Collective part, Bytes size) {
    return decide(chooser, part, {demand.ranks, size, demand.ranks_per_node}).choice;
  };
  call.seating = Seating(ranks, root);
  if (wanted.through_leaders) call.seating = seating_by_node(comm, root);
  const twin::Choice choice = suited_to(call, wanted);
  if (!choice.through_leaders) call.seating = Seating(ranks, root);
  call.blocks = plan::collectives::Parts::evenly(call.count * ranks, ranks);
  if (is_made && comm->rank() == 0) announce(call.collective, choice, ranks);
  return {comm, std::move(call), choice, correction};
}

const std::set<std::string>& algorithms_run() { return library.algorithms_run; }

}  // namespace mpitwin::simulator::collectives
