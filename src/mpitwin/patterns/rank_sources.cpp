#include "mpitwin/patterns/rank_sources.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/spawn.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::patterns::detail {
namespace {

/// The message to a parked rank: the launch ranks of the next members, or none to dismiss it.
constexpr int summons_tag = 1;

void summon(const std::vector<int>& ranks, const std::vector<int>& summons, MPI_Comm launch) {
  std::vector<MPI_Request> requests(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    MPI_Isend(summons.data(), count_of(summons), MPI_INT, ranks[i], summons_tag, launch,
              &requests[i]);
  }
  MPI_Waitall(count_of(requests), requests.data(), MPI_STATUSES_IGNORE);
}

std::vector<int> launch_ranks_of(const std::vector<plan::Process>& processes) {
  return transformed(processes, &plan::Process::launch_rank);
}

/// Makes `calls` spawn calls, of which only rank 0 knows more. Each call's children take part in
/// the later ones.
Enlarged spawn_in_turn(int calls, const std::vector<std::string>& command,
                       std::vector<comm::SpawnBatch> batches, MPI_Comm members) {
  batches.resize(at(calls));
  Enlarged enlarged;
  for (const comm::SpawnBatch& batch : batches) {
    const double began = MPI_Wtime();
    comm::OwnedComm children = comm::spawn(command, batch, members);
    enlarged.spawn_time += MPI_Wtime() - began;
    enlarged.comm = comm::merge_with_children(std::move(children));
    members = enlarged.comm.get();
    --calls;
    MPI_Bcast(&calls, 1, MPI_INT, 0, members);
  }
  return enlarged;
}

}  // namespace

comm::OwnedComm subset_of(MPI_Comm parent, const std::vector<int>& ranks) {
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group chosen = MPI_GROUP_NULL;
  MPI_Comm_group(parent, &all);
  MPI_Group_incl(all, count_of(ranks), ranks.data(), &chosen);
  MPI_Comm subset = MPI_COMM_NULL;
  const int code = MPI_Comm_create_group(parent, chosen, 0, &subset);
  MPI_Group_free(&chosen);
  MPI_Group_free(&all);
  comm::check(code, "MPI_Comm_create_group");
  return comm::OwnedComm(subset);
}

Enlarged wake_parked(const plan::Roster& next, MPI_Comm members, MPI_Comm launch) {
  const double began = MPI_Wtime();
  const std::vector<int> ranks = launch_ranks_of(next.members);
  if (comm::rank_in(members) == 0) {
    summon({ranks.begin() + comm::size_of(members), ranks.end()}, ranks, launch);
  }
  const double spawn_time = MPI_Wtime() - began;
  return {subset_of(launch, ranks), spawn_time};
}

Enlarged wake_stand_ins(const plan::Roster& next, MPI_Comm members, MPI_Comm launch) {
  const auto learnt = comm::platform_property(twin::spawn_prop);
  const twin::SpawnCost cost = learnt ? twin::read_spawn_cost(*learnt) : twin::SpawnCost{};
  const int from = comm::size_of(members);
  const int to = count_of(next.members);
  comm::pause(cost.spawn.of(from, to) + cost.merge.of(from, to));
  return {wake_parked(next, members, launch).comm, cost.spawn.of(from, to)};
}

comm::OwnedComm await_waking(MPI_Comm launch) {
  std::vector<int> ranks(at(comm::size_of(launch)));
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(ranks.data(), count_of(ranks), MPI_INT, MPI_ANY_SOURCE, summons_tag, launch, &request);
  MPI_Status status{};
  comm::wait_parked(request, status);
  int count = 0;
  MPI_Get_count(&status, MPI_INT, &count);
  ranks.resize(at(count));
  return ranks.empty() ? comm::OwnedComm() : subset_of(launch, ranks);
}

void dismiss_parked(const plan::Roster& roster, MPI_Comm launch) {
  summon(launch_ranks_of(roster.parked), {}, launch);
}

void check_spawn(const SpawnRequest& request, const plan::Roster& roster,
                 const std::vector<std::string>& spare_hosts) {
  const std::string& program = request.command.front();
  if (access(program.c_str(), X_OK) != 0 || std::filesystem::is_directory(program)) {
    throw InputError(fmt::format("'{}' is not a program that can be run", program));
  }
  // Parked ranks sleep, so their slots count as free.
  const int size = count_of(roster.members) + count_of(request.hosts);
  if (const auto slots = comm::spawn_support().slots; slots && size > *slots) {
    throw InputError(fmt::format(
        "the launcher has {} slots for {} ranks; give it more hosts, or --oversubscribe", *slots,
        size));
  }
  std::vector<std::string> usable = plan::held_hosts(roster);
  usable.insert(usable.end(), spare_hosts.begin(), spare_hosts.end());
  for (const std::string& host : request.hosts) {
    const auto is_it = [&host](const std::string& name) { return plan::is_same_host(name, host); };
    if (!host.empty() && std::ranges::none_of(usable, is_it)) {
      throw InputError(fmt::format("'{}' is neither a host of the job nor a spare one", host));
    }
    if (host.size() >= MPI_MAX_INFO_VAL) {
      throw InputError(fmt::format("the MPI library takes no host name as long as '{}'", host));
    }
  }
}

Enlarged spawn_members(const SpawnRequest& request, MPI_Comm members) {
  const std::vector<comm::SpawnBatch> batches = comm::spawn_batches(request.hosts);
  int calls = count_of(batches);
  MPI_Bcast(&calls, 1, MPI_INT, 0, members);
  return spawn_in_turn(calls, request.command, batches, members);
}

comm::OwnedComm join_spawners() {
  comm::OwnedComm members = comm::merge_with_parents();
  int calls_left = 0;
  MPI_Bcast(&calls_left, 1, MPI_INT, 0, members.get());
  if (calls_left == 0) return members;
  try {
    return spawn_in_turn(calls_left, {}, {}, members.get()).comm;
  } catch (const RunError&) {
    return {};  // the old members report it
  }
}

}  // namespace mpitwin::patterns::detail
