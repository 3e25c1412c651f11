// From SimGrid's actors, requests and flows to the accountant's ranks and messages.
#include "mpitwin/backends/sim/breakdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <unordered_map>
#include <xbt/config.hpp>

#include "mpitwin/backends/sim/hooks.hpp"
#include "mpitwin/backends/sim/seam/requests.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/trace/accounts/accountant.hpp"
#include "mpitwin/trace/signals.hpp"

namespace mpitwin::simulator {
namespace {

class JobWatcher : public seam::RequestWatcher {
 public:
  explicit JobWatcher(const std::vector<std::string>& hosts)
      : accountant_(hosts), ranks_(hosts.size()) {
    for (int rank = 0; rank < count_of(hosts); ++rank)
      first_rank_on_.try_emplace(simgrid::s4u::Host::by_name(hosts[at(rank)]), rank);
  }

  /// The job's ranks are the first actors, in their order.
  void note_actor(aid_t actor) {
    if (first_actor_ < 0) first_actor_ = actor;
  }
  void end_actor(aid_t actor) { accountant_.end_helper(actor - first_actor_); }

  void enter(const char* call, bool polls) override {
    if (!is_rank(lane())) return;
    Rank& rank = ranks_[at(own_rank())];
    if (rank.depth++ > 0) return;
    if (computes_) {  // or SMPI would spend the time before this call within it
      smpi_bench_end();
      smpi_bench_begin();
    }
    if (!rank.names_calls) accountant_.name_call(own_rank(), call);
    accountant_.enter(own_rank(), polls, now());
  }
  void leave() override {
    if (is_rank(lane()) && --ranks_[at(own_rank())].depth == 0)
      accountant_.leave(own_rank(), now());
  }
  void control(int level, const char* text) override {
    if (level != trace::signals::naming_level || !is_rank(lane())) return;
    ranks_[at(own_rank())].names_calls = true;
    accountant_.name_call(own_rank(), text);
  }

  void begin_post(const void* request, const seam::Posted& posted) override {
    const aid_t from = posted.sender - first_actor_;
    const aid_t to = posted.receiver - first_actor_;
    if (!is_rank(to) || (posted.is_send && !is_rank(from))) return;
    const bool is_standard = !posted.is_synchronous;
    accountant_.begin_post(
        lane(), request,
        {posted.is_send, static_cast<int>(from), static_cast<int>(to), posted.bytes,
         !(is_standard && (posted.is_one_sided || posted.bytes < eager_limit_)),
         is_standard &&
             (posted.is_one_sided || posted.is_buffered || posted.bytes < buffered_limit_)},
        now());
  }
  void end_post() override { accountant_.end_post(lane(), now()); }
  void match(const void* send, const void* receive) override { accountant_.match(send, receive); }
  void begin_completion(const void* request) override {
    accountant_.begin_completion(lane(), request, now());
  }
  void end_completion() override { accountant_.end_completion(lane(), now()); }

  void begin_flow(double size, const simgrid::s4u::Host* from, const simgrid::s4u::Host* to,
                  const seam::Links& links, double bandwidth_factor, double latency_factor) {
    const auto bytes = static_cast<Bytes>(std::max(size - smpi_envelope, 0.0));
    double latency = 0;
    for (const simgrid::s4u::Link* link : links) {
      latency += link->get_latency();
      if (from != to) carried_[link] += bytes;
    }
    const auto sender = first_rank_on_.find(from);
    const auto receiver = first_rank_on_.find(to);
    if (sender == first_rank_on_.end() || receiver == first_rank_on_.end()) return;
    accountant_.begin_flow(seam::Flow::newest().identity(),
                           {sender->second, receiver->second, bytes, now(),
                            latency * latency_factor, std::min(bandwidth_factor, 1.0)});
  }
  void end_flow(const void* flow) { accountant_.end_flow(flow, now()); }

  results::Result finish() {
    constexpr std::size_t most_links = 32;
    std::vector<results::BusyLinkRow> links;
    for (const auto& [link, bytes] : carried_) {
      if (bytes > 0 && now() > 0)
        links.push_back(
            {link->get_name(), bytes, static_cast<double>(bytes) / link->get_bandwidth() / now()});
    }
    std::ranges::sort(links, [](const auto& a, const auto& b) {
      return std::tie(b.load, a.link) < std::tie(a.load, b.link);
    });
    links.resize(std::min(links.size(), most_links));
    results::Result result{.provenance = {.backend = "sim"}, .tables = accountant_.finish(now())};
    result.tables.push_back(results::table_of(links));
    std::erase_if(result.tables, [](const results::Table& table) { return table.rows() == 0; });
    return result;
  }

 private:
  struct Rank {
    int depth = 0;
    /// It replays a trace, whose calls have names of their own.
    bool names_calls = false;
  };

  static double now() { return simgrid::s4u::Engine::get_clock(); }
  static std::size_t limit(const char* option) {
    return at(simgrid::config::get_value<int>(option));
  }
  aid_t lane() const { return simgrid::s4u::this_actor::get_pid() - first_actor_; }
  int own_rank() const { return static_cast<int>(lane()); }
  bool is_rank(aid_t number) const { return number >= 0 && number < std::ssize(ranks_); }

  trace::Accountant accountant_;
  std::vector<Rank> ranks_;
  aid_t first_actor_ = -1;
  std::unordered_map<const simgrid::s4u::Host*, int> first_rank_on_;
  std::unordered_map<const simgrid::s4u::Link*, Bytes> carried_;
  bool computes_ = simgrid::config::get_value<bool>("smpi/simulate-computation");
  std::size_t eager_limit_ = limit("smpi/async-small-thresh");
  std::size_t buffered_limit_ = limit("smpi/send-is-detached-thresh");
};

/// Never freed: SimGrid may call it while the process exits.
JobWatcher* job_watcher = nullptr;

}  // namespace

void watch_where_time_goes(const std::vector<std::string>& hosts) {
  using simgrid::s4u::Actor;
  seam::request_watcher = job_watcher = new JobWatcher(hosts);
  seam::flow_watcher = std::bind_front(&JobWatcher::begin_flow, job_watcher);
  Actor::on_creation_cb([](const Actor& actor) { job_watcher->note_actor(actor.get_pid()); });
  Actor::on_termination_cb([](const Actor& actor) { job_watcher->end_actor(actor.get_pid()); });
  simgrid::s4u::Link::on_communication_state_change_cb(
      [](const auto& flow, auto /*before*/) { job_watcher->end_flow(&flow); });
}

void print_breakdown(const std::string& marker) {
  if (job_watcher != nullptr && seam::has_been_overridden())
    fmt::print(stderr, "{}{}\n", marker, results::to_json(job_watcher->finish()));
}

}  // namespace mpitwin::simulator
