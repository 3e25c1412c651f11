#pragma once

#include <mpi.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/plan/elastic/roster.hpp"

namespace mpitwin::patterns {

enum class RankSource {
  /// The pool if ranks are left parked at the start or the MPI library cannot spawn; else spawn.
  automatic,
  /// New processes, which exit when they leave. The simulator lets parked ranks stand in for them,
  /// at the cost that the platform gives for a spawn.
  spawn,
  /// Parked ranks of the launch.
  pool
};
std::string name_of(RankSource source);

/// The same on all ranks of the launch. A spawned process ignores its own.
struct ElasticOptions {
  /// How many ranks work at first; the others park. 0 is all.
  int initial_size = 0;
  RankSource source = RankSource::automatic;
  /// What to spawn: a program's path and its arguments. Empty is this program, with its own.
  std::vector<std::string> command;
  /// The hosts that the launcher may use beside those of the launch. Open MPI ends a job that
  /// spawns anywhere else, so `scale_out` refuses to.
  std::vector<std::string> spare_hosts;
};

/// Only rank 0's is read.
struct Growth {
  int count = 1;
  /// The host of each new rank, or none to leave that to the source.
  std::vector<std::string> hosts;
  /// Bytes for the newcomers: where the computation stands, say.
  std::string greeting;
};

/// Times are seconds on the calling rank.
struct Grown {
  /// The job's `comm()` from now on.
  MPI_Comm comm = MPI_COMM_NULL;
  /// Until the new processes run, or have been called from the pool.
  double spawn_time = 0;
  /// From then until the communicator is built and the newcomers are greeted.
  double merge_time = 0;
};

struct Shrunk {
  bool stays = false;
  /// The hosts left without a process once the leavers have exited, which can be given back.
  std::vector<std::string> freed_hosts;
  /// Until all members have come and know who leaves.
  double agreement_time = 0;
  /// From then until the communicator of those who stay is built.
  double regroup_time = 0;
};

struct Arrival {
  /// The job's size before this process joined it; 0 for those that it starts with.
  int previous_size = 0;
  std::string greeting;
};

/// A resize that did not happen. All members get it, and the job goes on as it was.
class ResizeError : public RunError {
 public:
  using RunError::RunError;
};

/// One process's handle on a job that grows and shrinks. Launched and spawned processes all run:
///
///     ElasticJob job(MPI_COMM_WORLD, options);
///     while (const auto arrival = job.join()) work(job, *arrival);
///
/// where `work` returns when `scale_in` tells it to leave, or after it has called `finish`.
/// Resizes are collective over `comm()`, which they replace: no message may be pending on it, and
/// whatever was derived from it must have been freed.
class ElasticJob {
 public:
  /// Collective over `launch`, except in a spawned process. Throws InputError on every rank if
  /// `options` cannot be met.
  ElasticJob(MPI_Comm launch, ElasticOptions options);
  ElasticJob(const ElasticJob&) = delete;
  ElasticJob& operator=(const ElasticJob&) = delete;
  /// Calls `finish` for a member that has not, unless an exception is under way.
  ~ElasticJob();

  /// Returns when this process is next a member; a parked rank sleeps here. Returns nothing when
  /// it never will be again: the job has finished, or a spawned process has left it.
  std::optional<Arrival> join();

  /// Old ranks keep their numbers, and the new ones follow in the order of `growth.hosts`.
  Grown scale_out(const Growth& growth);
  /// Removes the ranks that rank 0 names. The others keep their order.
  Shrunk scale_in(const std::vector<int>& leaving);
  /// Collective over `comm()`: ends the job, and with it the wait of the parked ranks.
  void finish();

  /// The members, in a communicator that the job owns. MPI_COMM_NULL for any other process.
  MPI_Comm comm() const { return members_.get(); }
  /// Where new ranks come from; never `automatic`.
  RankSource source() const { return options_.source; }
  /// For members: where each member and each parked rank is.
  const plan::Roster& roster() const;

 private:
  enum class State { starting, spawned, member, parked, done };

  bool spawns() const;
  void require_member(const char* call) const;
  plan::Roster plan_growth(const Growth& growth) const;
  Arrival introduce(int previous_size, const std::string& greeting);
  void dissolve();

  ElasticOptions options_;
  State state_ = State::starting;
  /// A copy of the launch's communicator, which the parked ranks listen on.
  comm::OwnedComm launch_;
  comm::OwnedComm members_;
  std::shared_ptr<const plan::Roster> roster_;
};

}  // namespace mpitwin::patterns
