#include "mpitwin/backends/sim/census.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <smpi/smpi.h>

#include <algorithm>
#include <memory>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <unordered_map>

#include "mpitwin/backends/sim/shared_payloads.hpp"
#include "mpitwin/twin/basis.hpp"

// SimGrid does not install the header of the constructor that makes every request.
#define MPITWIN_REQUEST_CONSTRUCTOR \
  "_ZN7simgrid4smpi7RequestC1EPKviPNS0_8DatatypeElliPNS0_4CommEjPNS0_2OpE"

namespace mpitwin::simulator {
namespace {

/// SMPI's flags of a request.
constexpr unsigned sending_request = 0x4;
constexpr unsigned one_sided_request = 0x200;

struct Census {
  twin::Footprint footprint;
  std::unordered_map<aid_t, topology::HostId> host_of_actor;

  void count(aid_t sender, aid_t receiver, int elements, MPI_Datatype type, bool of_collective,
             MPI_Comm comm) {
    const auto from = host_of_actor.find(sender);
    const auto to = host_of_actor.find(receiver);
    if (from == host_of_actor.end() || to == host_of_actor.end()) return;  // MPI_PROC_NULL
    int element_bytes = 0;
    if (elements > 0) PMPI_Type_size(type, &element_bytes);
    footprint.add_message(from->second, to->second, Bytes{at(elements)} * at(element_bytes));

    int ranks = 0;
    if (of_collective) PMPI_Comm_size(comm, &ranks);
    if (ranks > 2) footprint.add_library_collective();
  }
};

std::unique_ptr<Census> census;

}  // namespace

void report_basis(const LoadedTwin& loaded, const std::vector<std::string>& rank_hosts,
                  const std::string& marker) {
  census = std::make_unique<Census>(Census{{loaded.twin, loaded.platform, rank_hosts}});
  simgrid::s4u::Actor::on_creation_cb([&loaded](const simgrid::s4u::Actor& actor) {
    if (const auto host = loaded.platform.find_host(actor.get_host()->get_name()))
      census->host_of_actor[actor.get_pid()] = *host;
  });
  simgrid::s4u::Engine::on_simulation_end_cb([marker] {
    const results::Grounds grounds = census->footprint.grounds();
    // No program is among the series that a twin was fitted on.
    const results::Basis basis = std::max(grounds.basis, results::Basis::interpolated);
    fmt::print(stderr, "{}{} {}\n", marker, static_cast<int>(basis), grounds.reason);
  });
}

/// The dynamic linker prefers this to SimGrid's own.
void construct_request(void* request, const void* buffer, int elements, MPI_Datatype type,
                       aid_t sender, aid_t receiver, int tag, MPI_Comm comm, unsigned flags,
                       MPI_Op operation) __asm__(MPITWIN_REQUEST_CONSTRUCTOR);

void construct_request(void* request, const void* buffer, int elements, MPI_Datatype type,
                       aid_t sender, aid_t receiver, int tag, MPI_Comm comm, unsigned flags,
                       MPI_Op operation) {
  static const auto original =
      reinterpret_cast<decltype(&construct_request)>(dlsym(RTLD_NEXT, MPITWIN_REQUEST_CONSTRUCTOR));
  if ((flags & sending_request) != 0 && is_shared_payload(buffer, type)) buffer = nullptr;
  original(request, buffer, elements, type, sender, receiver, tag, comm, flags, operation);
  if (census && (flags & sending_request) != 0)
    census->count(sender, receiver, elements, type, tag < 0 && (flags & one_sided_request) == 0,
                  comm);
}

}  // namespace mpitwin::simulator
