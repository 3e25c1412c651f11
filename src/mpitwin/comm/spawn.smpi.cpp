#include "mpitwin/comm/spawn.hpp"

#include <simgrid/version.h>

#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <stdexcept>

namespace mpitwin::comm {
namespace {

constexpr const char* smpi_cannot_spawn = "SMPI cannot spawn processes";

}  // namespace

SpawnSupport spawn_support() { return {.obstacle = smpi_cannot_spawn}; }

std::vector<SpawnBatch> spawn_batches(const std::vector<std::string>& /*hosts*/) {
  throw std::logic_error(smpi_cannot_spawn);
}

OwnedComm spawn(const std::vector<std::string>& /*command*/, const SpawnBatch& /*batch*/,
                MPI_Comm /*parents*/) {
  throw std::logic_error(smpi_cannot_spawn);
}

OwnedComm merge_with_children(OwnedComm /*children*/) { throw std::logic_error(smpi_cannot_spawn); }

bool was_spawned() { return false; }

OwnedComm merge_with_parents() { throw std::logic_error(smpi_cannot_spawn); }

void wait_parked(MPI_Request& request, MPI_Status& status) { MPI_Wait(&request, &status); }

std::optional<std::string> platform_property(const char* name) {
  const simgrid::s4u::NetZone* const root =
      simgrid::s4u::Engine::get_instance()->get_netzone_root();
  const char* value = root->get_property(name);
  // SimGrid 4 puts a zone of its own around the platform's.
  if (value == nullptr && SIMGRID_VERSION_MAJOR >= 4)
    value = root->get_children().front()->get_property(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

void set_platform_property(const char* name, const std::string& value) {
  simgrid::s4u::Engine::get_instance()->get_netzone_root()->set_property(name, value);
}

}  // namespace mpitwin::comm
