#include "mpitwin/backends/sim/census.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <unordered_map>

#include "mpitwin/backends/sim/collectives/library.hpp"
#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/twin/basis.hpp"

namespace mpitwin::simulator {
namespace {

struct Census {
  twin::Footprint footprint;
  std::unordered_map<aid_t, topology::HostId> host_of_actor;
  bool has_collectives = false;

  void count(const seam::Send& send) {
    const auto& [sender, receiver, elements, type, comm, of_collective] = send;
    const auto from = host_of_actor.find(sender);
    const auto to = host_of_actor.find(receiver);
    if (from == host_of_actor.end() || to == host_of_actor.end()) return;  // MPI_PROC_NULL
    int element_bytes = 0;
    if (elements > 0) PMPI_Type_size(type, &element_bytes);
    footprint.add_message(from->second, to->second, Bytes{at(elements)} * at(element_bytes));

    int ranks = 0;
    if (of_collective) PMPI_Comm_size(comm, &ranks);
    has_collectives = has_collectives || ranks > 2;
  }
};

std::unique_ptr<Census> census;

}  // namespace

void report_basis(const LoadedTwin& loaded, const std::vector<std::string>& rank_hosts,
                  const std::string& marker) {
  census = std::make_unique<Census>(Census{{loaded.twin, loaded.platform, rank_hosts}});
  seam::on_send([](const seam::Send& send) { census->count(send); });
  simgrid::s4u::Actor::on_creation_cb([&loaded](const simgrid::s4u::Actor& actor) {
    if (const auto host = loaded.platform.find_host(actor.get_host()->get_name()))
      census->host_of_actor[actor.get_pid()] = *host;
  });
  simgrid::s4u::Engine::on_simulation_end_cb([marker] {
    const std::set<std::string>& algorithms = collectives::algorithms_run();
    for (const std::string& algorithm : algorithms)
      census->footprint.add_library_collective(algorithm.substr(0, algorithm.find(':')));
    if (census->has_collectives && algorithms.empty()) census->footprint.add_library_collective("");
    const results::Grounds grounds =
        seam::has_been_overridden()
            ? census->footprint.grounds()
            : results::Grounds{.basis = results::Basis::assumed,
                               .reason = "this SimGrid hides the program's messages"};
    // No program is among the series that a twin was fitted on.
    const results::Basis basis = std::max(grounds.basis, results::Basis::interpolated);
    fmt::print(stderr, "{}{} {}\n", marker, static_cast<int>(basis), grounds.reason);
  });
}

}  // namespace mpitwin::simulator
