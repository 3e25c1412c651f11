#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/plan/elastic/roster.hpp"

/// The two ways in which an ElasticJob gains ranks. Each has a side for the members and one for the
/// newcomers, and gives both the same communicator.
namespace mpitwin::patterns::detail {

struct Enlarged {
  comm::OwnedComm comm;
  /// The part of the call that went into starting or calling processes.
  double spawn_time = 0;
};

/// These ranks of `parent`, in this order. Collective over them alone.
comm::OwnedComm subset_of(MPI_Comm parent, const std::vector<int>& ranks);

/// Collective over `members`: wakes those of `next` who are not yet among them.
Enlarged wake_parked(const plan::Roster& next, MPI_Comm members, MPI_Comm launch);
/// As `wake_parked`, but it takes as long as the simulated platform says that a spawn does.
Enlarged wake_stand_ins(const plan::Roster& next, MPI_Comm members, MPI_Comm launch);
/// Sleeps until `wake_parked` or `dismiss_parked`; the latter gives no communicator.
comm::OwnedComm await_waking(MPI_Comm launch);
void dismiss_parked(const plan::Roster& roster, MPI_Comm launch);

struct SpawnRequest {
  /// The program and its arguments.
  std::vector<std::string> command;
  /// One for each new process. An empty name leaves the choice to the launcher.
  std::vector<std::string> hosts;
};

/// Throws InputError for what would make the launcher end the job instead of reporting a failure.
void check_spawn(const SpawnRequest& request, const plan::Roster& roster,
                 const std::vector<std::string>& spare_hosts);
/// Collective over `members`, whose rank 0 makes the request. Throws RunError if it fails.
Enlarged spawn_members(const SpawnRequest& request, MPI_Comm members);
/// Gives no communicator if the spawn failed after this process had started.
comm::OwnedComm join_spawners();

}  // namespace mpitwin::patterns::detail
