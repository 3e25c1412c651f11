#include "mpitwin/backends/sim/hooks.hpp"

#include <smpi/smpi.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <unordered_map>
#include <unordered_set>
#include <xbt/config.hpp>

#include "mpitwin/backends/sim/queued_flows.hpp"
#include "mpitwin/backends/sim/quick_sharing.hpp"
#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/plan/playback/stage.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/twin/network.hpp"

namespace mpitwin::simulator {
namespace {

using seam::link_factor;
using seam::Links;
using simgrid::s4u::Engine;
using simgrid::s4u::Host;
using simgrid::s4u::Link;

/// SimGrid treats a flow without latency, or without bytes, as a special case.
constexpr double instant = 1e-12;

twin::RouteValues values_of(const Links& links) {
  twin::RouteValues route{.bandwidth = std::numeric_limits<double>::max()};
  for (const Link* link : links) {
    route.latency += link->get_latency();
    route.bandwidth = std::min(route.bandwidth, link->get_bandwidth());
  }
  return route;
}

/// A twin's side of SimGrid's callbacks.
class TwinNetwork {
 public:
  TwinNetwork(const LoadedTwin& loaded, const std::vector<std::string>& rank_hosts,
              std::uint64_t seed)
      : network_(loaded.twin, loaded.platform, seed), quick_(loaded.twin.queues) {
    if (loaded.twin.queues) {
      queues_.emplace(*loaded.twin.queues);
      Engine::on_time_advance_cb([&queues = *queues_](double) { queues.follow(); });
    }
    for (const std::string& name : rank_hosts) {
      Endpoint& endpoint = endpoints_[Engine::get_instance()->host_by_name(name)];
      endpoint.id = loaded.platform.host_named(name);
      ++endpoint.ranks;
    }
    if (!loaded.twin.levels.empty())
      buffered_limit_ = simgrid::config::get_value<int>("smpi/send-is-detached-thresh");
  }

  double bandwidth_factor(double size, const Host* from, const Host* to, const Links& links) {
    const twin::RouteValues route = values_of(links);
    const double bytes = size - smpi_envelope;
    const Endpoint& sender = endpoints_.at(from);
    Endpoint& receiver = endpoints_.at(to);
    if (bytes < buffered_limit_) ++receiver.unreceived[{bytes, sender.id}];
    twin::Passage passage = time(bytes, sender, receiver, links, route);
    const twin::Message message{sender.id, receiver.id, bytes, Engine::get_clock(), route};
    if (const auto holding = quick_.take(links, message, passage)) {
      latency_factor_ = *holding;
      return 1;
    }
    passage.wait += queue(message, links, passage.wait);
    // No factor makes a wait out of no latency.
    if (route.latency == 0) passage.transfer += passage.wait;
    latency_factor_ = route.latency > 0 ? std::max(passage.wait, instant) / route.latency : 1;
    return size / route.bandwidth / std::max(passage.transfer, instant);
  }
  double latency_factor() const { return latency_factor_; }

  double send_overhead(double twin::Cost::*part, double bytes, const Host* from,
                       const Host* to) const {
    return overhead(part, bytes, endpoints_.at(from).id, endpoints_.at(to).id);
  }

  /// SMPI gives no host for a sender that had ended when the receive was posted. Its message is
  /// one of that size, not yet received, from a host on which a rank has ended.
  double receive_overhead(double bytes, const Host* from, const Host* to) {
    Endpoint& receiver = endpoints_.at(to);
    auto& unreceived = receiver.unreceived;
    const topology::HostId named = from == nullptr ? topology::none : endpoints_.at(from).id;
    const auto message = from != nullptr
                             ? unreceived.find({bytes, named})
                             : std::find_if(unreceived.lower_bound({bytes, 0}), unreceived.end(),
                                            [this](const auto& entry) {
                                              return with_ended_rank_.contains(entry.first.second);
                                            });
    const topology::HostId sender = message == unreceived.end() ? named : message->first.second;
    if (message != unreceived.end() && --message->second == 0) unreceived.erase(message);
    if (sender == topology::none) return 0;  // it was too large to be buffered, and so is free
    return overhead(&twin::Cost::receive, bytes, sender, receiver.id);
  }

  void count_stretched(const Host* host, double bytes, const twin::Stretch& stretch, int change) {
    const auto entry = stretches_.try_emplace({endpoints_.at(host).id, bytes}).first;
    entry->second = {stretch, entry->second.second + change};
    if (entry->second.second == 0) stretches_.erase(entry);
  }

  void finish_step(double reduced_bytes, const twin::Stretch& stretch) {
    const topology::HostId host = endpoints_.at(Host::current()).id;
    const auto spend = [this](double time) {
      if (time > 0) simgrid::s4u::this_actor::sleep_for(in_order(time));
      return time > 0;
    };
    spend(network_.until_drained(host, Engine::get_clock()));
    if (reduced_bytes > 0 &&
        spend(network_.reduce(host, Engine::get_clock(), reduced_bytes, stretch)))
      spend(network_.until_drained(host, Engine::get_clock()));
  }

  void note_end_of_rank(const Host* host) {
    if (const auto found = endpoints_.find(host); found != endpoints_.end())
      with_ended_rank_.insert(found->second.id);
  }

 private:
  struct Endpoint {
    topology::HostId id = 0;
    int ranks = 0;
    /// How many buffered messages it has yet to receive, by size and sender.
    std::map<std::pair<double, topology::HostId>, int> unreceived;
  };

  /// SimGrid tells no more of a message than this.
  twin::Stretch stretch_of(double bytes, topology::HostId from, topology::HostId to) const {
    auto found = stretches_.find({from, bytes});
    if (found == stretches_.end()) found = stretches_.find({to, bytes});
    return found == stretches_.end() ? twin::Stretch{} : found->second.first;
  }

  /// A sleep of the calling rank.
  double in_order(double seconds) const {
    if (seconds <= 0 || endpoints_.at(Host::current()).ranks == 1) return seconds;
    const auto rank = static_cast<int>(simgrid::s4u::this_actor::get_pid()) - 1;
    return seconds + plan::playback::precedence_of(rank);
  }

  double overhead(double twin::Cost::*part, double bytes, topology::HostId from,
                  topology::HostId to) const {
    return in_order(network_.overhead(part, from, to, bytes, stretch_of(bytes, from, to)));
  }

  twin::Passage time(double bytes, const Endpoint& sender, const Endpoint& receiver,
                     const Links& links, twin::RouteValues route) {
    route = {route.latency * latency_scale_, route.bandwidth * bandwidth_scale_};
    crossed_.clear();
    for (const Link* link : links)
      crossed_.push_back({link, link->get_bandwidth() * bandwidth_scale_});
    return network_.admit(
        {.from = sender.id,
         .to = receiver.id,
         .bytes = bytes,
         .now = Engine::get_clock(),
         .route = route,
         .links = crossed_,
         .in_order = sender.id != receiver.id && sender.ranks == 1 && receiver.ranks == 1},
        stretch_of(bytes, sender.id, receiver.id));
  }

  double queue(twin::Message message, const Links& links, double delay) {
    if (!queues_) return 0;
    crossed_.clear();
    for (const Link* link : links) {
      if (link->is_shared()) crossed_.push_back({link, link->get_bandwidth() * bandwidth_scale_});
    }
    message.links = crossed_;
    return queues_->admit(message, delay);
  }

  /// SimGrid's factors act as edits to every link.
  double latency_scale_ = link_factor("network/latency-factor");
  double bandwidth_scale_ = link_factor("network/bandwidth-factor");
  double buffered_limit_ = 0;
  twin::Network network_;
  QuickSharing quick_;
  /// By host and size, with how many of its messages want each.
  std::map<std::pair<topology::HostId, double>, std::pair<twin::Stretch, int>> stretches_;
  std::optional<QueuedFlows> queues_;
  std::unordered_map<const Host*, Endpoint> endpoints_;
  std::unordered_set<topology::HostId> with_ended_rank_;
  double latency_factor_ = 1;
  /// Kept to save allocations.
  std::vector<twin::CrossedLink> crossed_;
};

/// A message takes exactly latency + size / bandwidth.
class PlainNetwork {
 public:
  double bandwidth_factor(double size, const Host* /*from*/, const Host* /*to*/,
                          const Links& links) {
    const double bytes = std::max(size - smpi_envelope, 1e-3);
    const twin::RouteValues route = values_of(links);
    latency_factor_ = quick_
                          .take(links, {.bytes = bytes, .now = Engine::get_clock(), .route = route},
                                {route.latency, bytes / route.bandwidth})
                          .value_or(latency_scale_);
    return bandwidth_scale_ * size / bytes;
  }
  double latency_factor() const { return latency_factor_; }

 private:
  double latency_scale_ = link_factor("network/latency-factor");
  double bandwidth_scale_ = link_factor("network/bandwidth-factor");
  double latency_factor_ = 1;
  QuickSharing quick_{std::nullopt};
};

/// Null on a plain platform.
std::shared_ptr<TwinNetwork> installed_network;

void charge_overheads(const std::shared_ptr<TwinNetwork>& twin) {
  for (const auto& [operation, part] : {std::pair{SmpiOperation::SEND, &twin::Cost::send},
                                        std::pair{SmpiOperation::ISEND, &twin::Cost::isend}}) {
    smpi_register_op_cost_callback(
        operation, [twin, cost = part](std::size_t bytes, Host* from, Host* to) {
          return twin->send_overhead(cost, static_cast<double>(bytes), from, to);
        });
  }
  smpi_register_op_cost_callback(
      SmpiOperation::RECV, [twin](std::size_t bytes, Host* from, Host* to) {
        return twin->receive_overhead(static_cast<double>(bytes), from, to);
      });
  simgrid::s4u::Actor::on_termination_cb(
      [twin](const simgrid::s4u::Actor& rank) { twin->note_end_of_rank(rank.get_host()); });
}

}  // namespace

void count_stretched_message(double bytes, const twin::Stretch& stretch, int change) {
  if (installed_network)
    installed_network->count_stretched(Host::current(), bytes, stretch, change);
}

void finish_step(double reduced_bytes, const twin::Stretch& stretch) {
  if (installed_network) installed_network->finish_step(reduced_bytes, stretch);
}

std::optional<LoadedTwin> load_twin(const std::string& path) {
  // A plain platform is SimGrid's alone to read: it accepts more than mpitwin does.
  const std::string text = read_file(path);
  if (!twin::mentions_twin(text)) return std::nullopt;
  topology::Topology platform = topology::parse(text, path);
  twin::Twin twin = twin::read_terms(platform, path);
  if (twin.levels.empty() && twin.library.empty() && !twin.queues) return std::nullopt;
  return LoadedTwin{std::move(platform), std::move(twin)};
}

void install_hooks(const std::optional<LoadedTwin>& loaded, const std::vector<std::string>& hosts,
                   std::uint64_t seed) {
  namespace config = simgrid::config;
  // A plain platform that chose another model gets SimGrid's own.
  if (config::get_value<std::string>("network/model") != "CM02" ||
      config::get_value<std::string>("host/model") == "ptask_L07") {
    return;
  }
  if (!loaded) {
    const auto plain = std::make_shared<PlainNetwork>();
    return seam::set_factors(std::bind_front(&PlainNetwork::bandwidth_factor, plain),
                             [plain](const auto&...) { return plain->latency_factor(); });
  }
  const auto twin = installed_network = std::make_shared<TwinNetwork>(*loaded, hosts, seed);
  seam::set_factors(std::bind_front(&TwinNetwork::bandwidth_factor, twin),
                    [twin](const auto&...) { return twin->latency_factor(); });
  if (!loaded->twin.levels.empty()) charge_overheads(twin);
}

}  // namespace mpitwin::simulator
