#include "mpitwin/patterns/multicast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/comm/team.hpp"
#include "mpitwin/patterns/multicast_engine.hpp"
#include "mpitwin/patterns/multicast_mail.hpp"
#include "mpitwin/plan/multicast/advisor.hpp"
#include "mpitwin/plan/multicast/network.hpp"
#include "mpitwin/plan/multicast/plan.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::patterns {
namespace {

/// The item that `matches`, or else a new one, which may push out the oldest.
template <class Item, class Matches, class Make>
Item& recall(std::vector<Item>& items, std::size_t most, const Matches& matches, const Make& make) {
  if (const auto found = std::ranges::find_if(items, matches); found != items.end()) return *found;
  Item made = make();
  if (items.size() == most) items.erase(items.begin());
  return items.emplace_back(std::move(made));
}

plan::MulticastTuning tuning_of(const MulticastOptions& options) {
  return {options.algorithm, options.chunk, options.fan_out};
}

int largest_tag() {
  int* value = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&value), &found);
  return found != 0 ? *value : 32767;
}

/// `survey` is a line for each rank with its host, a NUL, and the platform's text.
plan::MulticastNetwork network_of_survey(std::string_view survey) {
  const std::size_t end_of_hosts = survey.find('\0');
  std::vector<std::string> hosts;
  std::vector<int> host_of_rank;
  std::unordered_map<std::string_view, int> known;
  for (const std::string_view name : split(survey.substr(0, end_of_hosts), '\n')) {
    const auto [entry, is_new] = known.try_emplace(name, count_of(hosts));
    if (is_new) hosts.emplace_back(name);
    host_of_rank.push_back(entry->second);
  }
  std::optional<topology::Topology> platform;
  if (const auto text = survey.substr(end_of_hosts + 1); !text.empty()) {
    platform = topology::parse(text, "the platform");
  }
  return {platform ? &*platform : nullptr, hosts, host_of_rank,
          plan::MulticastTransport::of(comm::capabilities().simulated, comm::library_version())};
}

/// Collective over `comm`: which host each rank runs on, laid over the platform that rank 0 reads
/// from `platform_file`, if that is not empty. Throws InputError on every rank or on none.
plan::MulticastNetwork discover_network(MPI_Comm comm, const std::string& platform_file) {
  const comm::Team team(comm);
  std::string survey = join(team.gather_text(comm::host_name()), "\n") + '\0';
  std::string fault;
  if (team.leads() && !platform_file.empty()) {
    try {
      const std::string text = read_file(platform_file);
      twin::read_twin(topology::parse(text, platform_file), platform_file);
      survey += text;
    } catch (const InputError& error) {
      fault = error.what();
    }
  }
  fault = team.broadcast(fault);
  if (!fault.empty()) throw InputError(fault);
  return *team.share<plan::MulticastNetwork>(survey, network_of_survey);
}

}  // namespace

MulticastRequest::MulticastRequest(MulticastRequest&& other) noexcept
    : engine_(other.engine_), transfer_(std::exchange(other.transfer_, nullptr)) {}

MulticastRequest& MulticastRequest::operator=(MulticastRequest other) noexcept {
  std::swap(engine_, other.engine_);
  std::swap(transfer_, other.transfer_);
  return *this;
}

// NOLINTNEXTLINE(bugprone-exception-escape): with messages in flight, ending is all that is safe
MulticastRequest::~MulticastRequest() {
  if (transfer_ != nullptr) static_cast<void>(engine_->finish(*transfer_));
}

void MulticastRequest::wait() {
  if (transfer_ == nullptr) return;
  if (!engine_->finish(*std::exchange(transfer_, nullptr))) refuse_short_multicast();
}

bool MulticastRequest::test() {
  if (engine_ != nullptr) engine_->poll();
  if (transfer_ != nullptr && !MulticastEngine::is_done(*transfer_)) return false;
  wait();
  return true;
}

struct Multicaster::Parts {
  struct RecentSchedule {
    Bytes bytes = 0;
    plan::MulticastTuning tuning;
    plan::MulticastShape shape;
    SharedSchedule schedule;
  };

  struct RecentGroup {
    std::optional<std::vector<int>> members;
    plan::MulticastAdvisor advisor;
    std::vector<RecentSchedule> schedules;
  };

  Parts(MPI_Comm parent, const std::string& platform)
      : own_comm(comm::OwnedComm::duplicate(parent)),
        rank(comm::rank_in(parent)),
        ranks(comm::size_of(parent)),
        network(discover_network(own_comm.get(), platform)),
        engine(own_comm.get(), largest_tag()) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): with messages in flight, ending is all that is safe
  ~Parts() { engine.drain(); }

  // Applications repeat their multicasts, so planning is mostly a look-up.
  RecentGroup& group_for(int root, const MulticastOptions& options) {
    return recall(
        groups_by_root[root], 16,
        [&](const RecentGroup& group) { return group.members == options.members; },
        [&] {
          return RecentGroup{options.members, {{ranks, root, options.members}, network}};
        });
  }

  const RecentSchedule& schedule_for(RecentGroup& group, Bytes bytes,
                                     const plan::MulticastTuning& tuning) const {
    return recall(
        group.schedules, 32,
        [&](const RecentSchedule& known) { return known.bytes == bytes && known.tuning == tuning; },
        [&] {
          const plan::MulticastPlan plan(group.advisor.group(), bytes,
                                         group.advisor.choose(bytes, tuning), network);
          return RecentSchedule{
              bytes, tuning, plan.shape(),
              std::make_shared<const plan::MulticastSchedule>(plan.schedule_of(rank))};
        });
  }

  const SharedSchedule& schedule_for(Bytes bytes, int root, const MulticastOptions& options) {
    return schedule_for(group_for(root, options), bytes, tuning_of(options)).schedule;
  }

  /// Listening costs every wait a little, so it begins with the first use.
  MulticastMail& mail() {
    return open_mail ? *open_mail : open_mail.emplace(engine, network, rank, ranks);
  }

  MulticastMail& mail_from(int source) {
    if (source == MPI_ANY_SOURCE || (source >= 0 && source < ranks && source != rank))
      return mail();
    throw std::invalid_argument(
        fmt::format("rank {} of {} cannot receive a multicast from rank {}", rank, ranks, source));
  }

  comm::OwnedComm own_comm;
  int rank;
  int ranks;
  plan::MulticastNetwork network;
  MulticastEngine engine;
  std::optional<MulticastMail> open_mail;
  std::unordered_map<int, std::vector<RecentGroup>> groups_by_root;
};

Multicaster::Multicaster(MPI_Comm comm, const std::string& platform)
    : parts_(std::make_unique<Parts>(comm, platform)) {}

Multicaster::Multicaster(Multicaster&&) noexcept = default;
Multicaster& Multicaster::operator=(Multicaster&&) noexcept = default;
Multicaster::~Multicaster() = default;

void Multicaster::multicast(std::span<std::byte> buffer, int root,
                            const MulticastOptions& options) {
  parts_->engine.run(parts_->schedule_for(buffer.size(), root, options), buffer.data());
}

MulticastRequest Multicaster::start(std::span<std::byte> buffer, int root,
                                    const MulticastOptions& options) {
  MulticastEngine& engine = parts_->engine;
  return {engine, engine.start(parts_->schedule_for(buffer.size(), root, options), buffer.data())};
}

void Multicaster::send(std::span<const std::byte> bytes, const MulticastOptions& options) {
  start_send(bytes, options).wait();
}

MulticastRequest Multicaster::start_send(std::span<const std::byte> bytes,
                                         const MulticastOptions& options) {
  auto& group = parts_->group_for(parts_->rank, options);
  const auto& planned = parts_->schedule_for(group, bytes.size(), tuning_of(options));
  return {parts_->engine,
          parts_->mail().send(bytes, group.advisor.group(), planned.shape, planned.schedule)};
}

MulticastMessage Multicaster::receive(int source) {
  MulticastMail& mail = parts_->mail_from(source);
  while (true) {
    if (std::optional<MulticastMessage> message = mail.take(source)) return std::move(*message);
    parts_->engine.advance();
  }
}

std::optional<MulticastMessage> Multicaster::try_receive(int source) {
  MulticastMail& mail = parts_->mail_from(source);
  parts_->engine.poll();
  return mail.take(source);
}

MulticastAdvice Multicaster::explain(Bytes bytes, int root, const MulticastOptions& options) {
  return parts_->group_for(root, options).advisor.advise(bytes, tuning_of(options));
}

}  // namespace mpitwin::patterns
