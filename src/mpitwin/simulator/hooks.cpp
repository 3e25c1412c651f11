#include "mpitwin/simulator/hooks.hpp"

#include <smpi/smpi.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <unordered_map>
#include <xbt/config.hpp>

#include "mpitwin/base/files.hpp"
#include "mpitwin/model/traffic.hpp"
#include "mpitwin/simulator/queues.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::simulator {
namespace {

using simgrid::s4u::Engine;
using simgrid::s4u::Host;
using simgrid::s4u::Link;
using Links = std::vector<Link*>;

/// SMPI adds this many bytes to every message.
constexpr double smpi_envelope = 16;
/// SimGrid treats a flow without latency, or without bytes, as a special case.
constexpr double instant = 1e-12;

model::RouteValues values_of(const Links& links) {
  model::RouteValues route{.bandwidth = std::numeric_limits<double>::max()};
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
              std::uint64_t seed, simgrid::kernel::resource::Model& network)
      : levels_(loaded.twin, loaded.platform),
        traffic_(count_of(loaded.platform.hosts()), seed, loaded.twin.burst),
        burst_(loaded.twin.burst) {
    if (const auto limits = model::read_queue_limits(loaded.platform)) {
      queues_.emplace(*limits, network);
      Engine::on_time_advance_cb([&queues = *queues_](double) { queues.follow(); });
    }
    for (const std::string& name : rank_hosts) {
      Endpoint& endpoint = endpoints_[Engine::get_instance()->host_by_name(name)];
      endpoint = {loaded.platform.host_named(name), endpoint.ranks + 1};
    }
  }

  /// SimGrid asks for a message's bandwidth factor, and at once for its latency factor.
  double bandwidth_factor(double size, const Host* from, const Host* to, const Links& links) {
    const model::RouteValues route = values_of(links);
    const double bytes = size - smpi_envelope;
    model::Passage passage = time(bytes, from, to, links, route);
    if (queues_) {
      passage.wait +=
          queues_->admit(bytes, passage.wait, endpoints_.at(from).id, endpoints_.at(to).id, links);
    }
    latency_factor_ = route.latency > 0 ? std::max(passage.wait, instant) / route.latency : 1;
    return size / route.bandwidth / std::max(passage.transfer, instant);
  }
  double latency_factor() const { return latency_factor_; }

  double overhead(double model::Cost::*part, std::size_t bytes, const Host* from,
                  const Host* to) const {
    const model::Level* level = levels_.between(endpoints_.at(from).id, endpoints_.at(to).id);
    return level == nullptr ? 0 : level->cost(static_cast<double>(bytes)).*part;
  }

 private:
  struct Endpoint {
    topology::HostId id = 0;
    int ranks = 0;
  };

  model::Passage time(double bytes, const Host* from, const Host* to, const Links& links,
                      const model::RouteValues& route) {
    const Endpoint sender = endpoints_.at(from);
    const Endpoint receiver = endpoints_.at(to);
    const model::Level* level = levels_.between(sender.id, receiver.id);
    if (level == nullptr) return {route.latency, bytes / route.bandwidth};
    const double now = Engine::get_clock();
    return traffic_.admit(*level,
                          {.from = sender.id,
                           .to = receiver.id,
                           .bytes = bytes,
                           .now = now,
                           .route = route,
                           .unsaved_bytes = from == to ? 0 : unsaved_bytes(now, bytes, links),
                           .in_order = from != to && sender.ranks == 1 && receiver.ranks == 1});
  }

  double unsaved_bytes(double now, double bytes, const Links& links) {
    if (burst_ == 0) return 0;
    double saved = bytes;
    for (const Link* link : links) {
      saved = std::min(saved, buckets_[link].take(now, bytes, link->get_bandwidth(), burst_));
    }
    return std::min(bytes, burst_) - saved;
  }

  model::LevelMap levels_;
  model::Traffic traffic_;
  std::optional<Queues> queues_;
  double burst_;
  std::unordered_map<const Host*, Endpoint> endpoints_;
  std::unordered_map<const Link*, model::TokenBucket> buckets_;
  double latency_factor_ = 1;
};

void follow_twin(simgrid::kernel::resource::NetworkModelIntf& network,
                 const std::shared_ptr<TwinNetwork>& twin) {
  network.set_bw_factor_cb(
      [twin](double size, const Host* from, const Host* to, const Links& links,
             const auto& /*zones*/) { return twin->bandwidth_factor(size, from, to, links); });
  network.set_lat_factor_cb([twin](const auto&...) { return twin->latency_factor(); });
  for (const auto& [operation, part] : {std::pair{SmpiOperation::SEND, &model::Cost::send},
                                        std::pair{SmpiOperation::ISEND, &model::Cost::isend},
                                        std::pair{SmpiOperation::RECV, &model::Cost::receive}}) {
    smpi_register_op_cost_callback(operation,
                                   [twin, cost = part](std::size_t bytes, Host* from, Host* to) {
                                     return twin->overhead(cost, bytes, from, to);
                                   });
  }
}

}  // namespace

std::optional<LoadedTwin> load_twin(const std::string& path) {
  // A plain platform is SimGrid's alone to read: it accepts more than mpitwin does.
  const std::string text = read_file(path);
  const auto mentions = [&text](std::string_view prop) { return text.find(prop) != text.npos; };
  if (!mentions(model::twin_marker) && !mentions(model::queue_marker)) return std::nullopt;
  topology::Topology platform = topology::parse(text, path);
  std::optional<model::Twin> twin = model::read_twin(platform, path);
  if (model::read_queue_limits(platform, path) && !twin) twin.emplace();  // queues alone
  if (!twin) return std::nullopt;
  return LoadedTwin{std::move(platform), std::move(*twin)};
}

void install_hooks(const std::optional<LoadedTwin>& loaded, const std::vector<std::string>& hosts,
                   std::uint64_t seed) {
  namespace config = simgrid::config;
  // A platform or user that chose other factors gets them.
  if (config::get_value<std::string>("network/model") != "CM02" ||
      !config::is_default("network/bandwidth-factor")) {
    return;
  }
  auto& network = *Engine::get_instance()->get_netzone_root()->get_network_model();
  if (loaded && config::is_default("network/latency-factor")) {
    auto& transfers = dynamic_cast<simgrid::kernel::resource::Model&>(network);
    follow_twin(network, std::make_shared<TwinNetwork>(*loaded, hosts, seed, transfers));
  } else {
    network.set_bw_factor_cb(
        [](double size, const auto&...) { return size / std::max(size - smpi_envelope, 1e-3); });
  }
}

}  // namespace mpitwin::simulator
