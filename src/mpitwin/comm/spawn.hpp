#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/this_process.hpp"
#include "mpitwin/comm/communicator.hpp"

/// The seam for new ranks: spawn.mpi.cpp starts processes, which spawn.smpi.cpp cannot.
namespace mpitwin::comm {

struct SpawnSupport {
  /// Why no process can be spawned here; empty if one can.
  std::string obstacle;
  /// How many ranks the launcher has room for, if it sets a limit.
  std::optional<int> slots;
};
SpawnSupport spawn_support();

/// What a process spawns to get more of itself.
using mpitwin::own_command;

/// The processes of one call to MPI_Comm_spawn.
struct SpawnBatch {
  /// Empty leaves the choice to the launcher.
  std::string host;
  int count = 0;
};
/// The fewest calls that start a process on each of `hosts`, in order, so that any of them can exit
/// without the others and its host be used again.
std::vector<SpawnBatch> spawn_batches(const std::vector<std::string>& hosts);

/// Collective over `parents`, of whom rank 0 gives the program with its arguments, and the batch.
/// Returns the intercommunicator, or throws RunError.
OwnedComm spawn(const std::vector<std::string>& command, const SpawnBatch& batch, MPI_Comm parents);
/// Collective with the children's `merge_with_parents`, who come last in what both return. That
/// is then their only tie: once it is freed, either side may exit.
OwnedComm merge_with_children(OwnedComm children);

/// Whether this process was spawned, and has yet to merge with its parents.
bool was_spawned();
OwnedComm merge_with_parents();

/// MPI_Wait for a parked rank: it sleeps however long it takes, and wakes within a millisecond.
void wait_parked(MPI_Request& request, MPI_Status& status);

/// A property of the simulated platform's root zone. Real MPI has none.
std::optional<std::string> platform_property(const char* name);
/// In a simulation alone.
void set_platform_property(const char* name, const std::string& value);

}  // namespace mpitwin::comm
