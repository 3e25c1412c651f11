#include "mpitwin/patterns/elastic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <stdexcept>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/spawn.hpp"
#include "mpitwin/comm/team.hpp"
#include "mpitwin/patterns/rank_sources.hpp"
#include "mpitwin/plan/elastic/redistribution.hpp"

namespace mpitwin::patterns {
namespace {

/// What rank 0 of a job decides and all its ranks learn.
struct Decision {
  plan::Roster roster;
  /// The job's size before it.
  int previous_size = 0;
  /// The greeting or the freed hosts; or, with an empty roster, why nothing was decided.
  std::string text;
};

std::string encode_decision(const Decision& decision) {
  return fmt::format("{} {}", decision.previous_size, encode(decision.roster)) + '\0' +
         decision.text;
}

Decision decode_decision(const std::string& bytes) {
  const std::size_t roster = bytes.find(' ') + 1;
  const std::size_t end = bytes.find('\0');
  return {plan::decode_roster(std::string_view(bytes).substr(roster, end - roster)),
          std::stoi(bytes), bytes.substr(end + 1)};
}

/// Collective over `comm`. If rank 0's `decide` throws InputError, every rank throws `Error`.
template <class Error>
std::shared_ptr<const Decision> announce(MPI_Comm comm, const std::string& action,
                                         const std::function<Decision()>& decide) {
  const comm::Team team(comm);
  std::string bytes;
  try {
    if (team.leads()) bytes = encode_decision(decide());
  } catch (const InputError& error) {
    bytes = encode_decision({.text = error.what()});
  }
  auto decision = team.share<Decision>(bytes, decode_decision);
  if (decision->roster.members.empty()) {
    throw Error(fmt::format("cannot {}: {}", action, decision->text));
  }
  return decision;
}

std::shared_ptr<const plan::Roster> roster_in(const std::shared_ptr<const Decision>& decision) {
  return {decision, &decision->roster};
}

RankSource choose_source(const ElasticOptions& options, int launch_size) {
  if (options.source == RankSource::pool) return RankSource::pool;
  const std::string obstacle = comm::spawn_support().obstacle;
  if (options.source == RankSource::automatic) {
    const bool has_pool = options.initial_size < launch_size;
    return has_pool || !obstacle.empty() ? RankSource::pool : RankSource::spawn;
  }
  if (!obstacle.empty() && !comm::capabilities().simulated) throw InputError(obstacle);
  return RankSource::spawn;
}

detail::SpawnRequest spawn_request(const Growth& growth, const ElasticOptions& options) {
  return {options.command.empty() ? comm::own_command() : options.command,
          growth.hosts.empty() ? std::vector<std::string>(at(growth.count)) : growth.hosts};
}

std::vector<int> ranks_but(const std::vector<int>& leaving, int size) {
  return plan::Layout::blocks(0, size).without(leaving).owners;
}

}  // namespace

std::string name_of(RankSource source) {
  if (source == RankSource::automatic) return "auto";
  return source == RankSource::spawn ? "spawn" : "pool";
}

ElasticJob::ElasticJob(MPI_Comm launch, ElasticOptions options) : options_(std::move(options)) {
  if (comm::was_spawned()) {
    options_.source = RankSource::spawn;
    state_ = State::spawned;
    return;
  }
  const int size = comm::size_of(launch);
  int& working = options_.initial_size;
  if (working == 0) working = size;
  if (working < 0 || working > size) {
    throw InputError(fmt::format("cannot start with {} ranks: {} were launched", working, size));
  }
  options_.source = choose_source(options_, size);

  launch_ = comm::OwnedComm::duplicate(launch);
  const std::vector<std::string> hosts = comm::Team(launch_.get()).gather_text(comm::host_name());
  const bool stand_ins = source() == RankSource::spawn && !spawns();
  roster_ = roster_in(announce<InputError>(
      launch_.get(), "start", [&] { return Decision{plan::launched(hosts, working, stand_ins)}; }));
  if (comm::rank_in(launch) < working) {
    members_ = detail::subset_of(launch_.get(), ranks_but({}, working));
  } else {
    state_ = State::parked;
  }
}

ElasticJob::~ElasticJob() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (members_ && finalized == 0 && std::uncaught_exceptions() == 0) dissolve();
}

std::optional<Arrival> ElasticJob::join() {
  switch (state_) {
    case State::starting:
      state_ = State::member;
      return Arrival{};
    case State::member:
      throw std::logic_error("a member called join; it must leave or finish first");
    case State::spawned:
      members_ = detail::join_spawners();
      break;
    case State::parked:
      members_ = detail::await_waking(launch_.get());
      break;
    case State::done:
      break;
  }
  state_ = members_ ? State::member : State::done;
  if (!members_) return std::nullopt;
  return introduce(0, {});
}

Grown ElasticJob::scale_out(const Growth& growth) {
  require_member("scale_out");
  const double began = MPI_Wtime();
  const int size = comm::size_of(comm());
  const auto next = roster_in(
      announce<ResizeError>(comm(), "add ranks", [&] { return Decision{plan_growth(growth)}; }));
  if (count_of(next->members) == size) return {comm()};

  const double agreement_time = MPI_Wtime() - began;
  detail::Enlarged enlarged;
  if (spawns()) {
    try {
      const bool leads = comm::rank_in(comm()) == 0;
      enlarged = detail::spawn_members(
          leads ? spawn_request(growth, options_) : detail::SpawnRequest{}, comm());
    } catch (const RunError& error) {
      throw ResizeError(fmt::format("cannot add ranks: {}", error.what()));
    }
  } else {
    const auto wake = source() == RankSource::pool ? detail::wake_parked : detail::wake_stand_ins;
    enlarged = wake(*next, comm(), launch_.get());
  }
  members_ = std::move(enlarged.comm);
  roster_ = next;
  introduce(size, growth.greeting);
  const double spawn_time = agreement_time + enlarged.spawn_time;
  return {comm(), spawn_time, MPI_Wtime() - began - spawn_time};
}

Shrunk ElasticJob::scale_in(const std::vector<int>& leaving) {
  require_member("scale_in");
  const double began = MPI_Wtime();
  const comm::Team team(comm());
  // No process may exit while another has yet to receive from it.
  team.barrier();
  const auto decision = announce<ResizeError>(comm(), "remove ranks", [&] {
    Decision shrunk{plan::after_leaving(*roster_, leaving)};
    shrunk.text = mpitwin::join(plan::freed_hosts(*roster_, shrunk.roster), "\n");
    return shrunk;
  });
  const std::vector<int> staying = ranks_but(team.broadcast(leaving), team.size());

  const std::vector<std::string_view> freed = lines_of(decision->text);
  Shrunk shrunk{.stays = std::ranges::binary_search(staying, team.index()),
                .freed_hosts = {freed.begin(), freed.end()},
                .agreement_time = MPI_Wtime() - began};
  members_ = shrunk.stays ? detail::subset_of(comm(), staying) : comm::OwnedComm();
  roster_ = roster_in(decision);
  for (const std::string& host : shrunk.freed_hosts) {
    std::vector<std::string>& spare = options_.spare_hosts;
    if (spawns() && std::ranges::find(spare, host) == spare.end()) spare.push_back(host);
  }
  if (!shrunk.stays) state_ = launch_ ? State::parked : State::done;
  shrunk.regroup_time = MPI_Wtime() - began - shrunk.agreement_time;
  return shrunk;
}

void ElasticJob::finish() {
  require_member("finish");
  dissolve();
}

const plan::Roster& ElasticJob::roster() const {
  require_member("roster");
  return *roster_;
}

bool ElasticJob::spawns() const {
  return source() == RankSource::spawn && !comm::capabilities().simulated;
}

void ElasticJob::require_member(const char* call) const {
  if (!members_) throw std::logic_error(fmt::format("only a member can call {}", call));
}

plan::Roster ElasticJob::plan_growth(const Growth& growth) const {
  if (growth.count < 0 || growth.count > limits::ranks) {
    throw InputError(fmt::format("{} is not between 0 and {}", growth.count, limits::ranks));
  }
  if (!growth.hosts.empty() && count_of(growth.hosts) != growth.count) {
    throw InputError(fmt::format("{} hosts are named for {}", growth.hosts.size(), growth.count));
  }
  if (!spawns()) return plan::after_waking(*roster_, growth.count, growth.hosts);
  detail::check_spawn(spawn_request(growth, options_), *roster_, options_.spare_hosts);
  plan::Roster next = *roster_;
  next.members.resize(next.members.size() + at(growth.count));
  return next;
}

/// Collective over the old and new members, once they share a communicator.
Arrival ElasticJob::introduce(int previous_size, const std::string& greeting) {
  // Only a spawned process itself knows where it landed.
  std::vector<std::string> hosts;
  if (spawns()) hosts = comm::Team(comm()).gather_text(comm::host_name());
  const auto welcome = announce<ResizeError>(comm(), "greet the new ranks", [&] {
    Decision decision{*roster_, previous_size, greeting};
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
      decision.roster.members[rank].host = hosts[rank];
    }
    return decision;
  });
  roster_ = roster_in(welcome);
  return {welcome->previous_size, welcome->text};
}

void ElasticJob::dissolve() {
  const comm::Team team(comm());
  team.barrier();
  if (team.leads()) detail::dismiss_parked(*roster_, launch_.get());
  members_ = {};
  state_ = State::done;
}

}  // namespace mpitwin::patterns
