#include "mpitwin/twin/basis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::twin {
namespace {

using results::Basis;

/// Messages up to a cache line all take about the same time.
constexpr Bytes negligible_size = 64;

/// A demand this near to what a link is known to pass loses little if that is all.
constexpr double nearly = 0.9;

std::string reason_to_doubt(const LinkKind& kind) {
  if (kind.tier == "host") return "host links";
  if (kind.tier == "loopback") return std::string(Level::on_node);
  if (kind.tier.starts_with("uplink")) return "uplinks";
  return kind.tier == "backbone" ? kind.tier : kind.tier + " links";
}

std::string listed_reasons(const std::set<std::string>& reasons) {
  return join({reasons.begin(), reasons.end()}, ", ");
}

/// Finds, from a series' key, the messages that stand for those of its kernel.
class SeriesTracer {
 public:
  SeriesTracer(const Twin& twin, const topology::Topology& platform,
               const std::vector<std::string>& rank_hosts, const std::vector<HostPair>& ping_pongs)
      : twin_(twin), footprint_(twin, platform, rank_hosts) {
    for (const results::Key& key : twin.fitted) {
      fitted_kernels_.insert(key.kernel);
      const std::string metric = results::is_stream(key) ? metric::gap : key.metric;
      fitted_costs_.emplace(key.level == Level::on_node, metric, key.bytes);
    }
    for (const HostPair& pair : ping_pongs)
      ping_pongs_[pair.first == pair.second ? "on_node" : "off_node"].push_back(pair);

    std::map<topology::HostId, int> ranks;
    for (const std::string& name : rank_hosts) ++ranks[platform.host_named(name)];
    const topology::Hierarchy hierarchy(platform);
    for (const topology::HostId host : hierarchy.hosts_under(topology::Hierarchy::root)) {
      if (!ranks.contains(host)) continue;
      if (ranks[host] > 1) neighbours_[std::string(Level::on_node)].emplace_back(host, host);
      if (!hosts_.empty()) {
        const auto meeting = hierarchy.lowest_common_switch(hosts_.back(), host);
        neighbours_[platform.switch_at(meeting).name].emplace_back(hosts_.back(), host);
      }
      hosts_.push_back(host);
    }
    if (!platform.is_tree()) sample_routes(platform);
  }

  results::Grounds grounds_of(const results::Series& series) {
    const results::Key& key = series.key;
    footprint_.clear();
    if (results::is_of_a_lone_pair(key)) return of_lone_pairs(key);

    add_everyone(key.bytes);
    if (!series.algorithm.empty())
      footprint_.add_library_collective(results::is_collective(key) ? key.variant : "broadcast");
    for (const auto& [kernel, term] :
         {std::pair(kernel_name::congestion, "queues"), {kernel_name::elastic, "spawning"}}) {
      if (key.kernel == kernel && !fitted_kernels_.contains(kernel)) footprint_.assume(term);
    }
    results::Grounds grounds = footprint_.grounds();
    if (twin_.fitted.contains(key) && grounds.basis != Basis::assumed) return {};
    grounds.basis = std::max(grounds.basis, Basis::interpolated);
    return grounds;
  }

 private:
  results::Grounds of_lone_pairs(const results::Key& key) {
    const auto& by_level = key.kernel == kernel_name::ping_pong ? ping_pongs_ : neighbours_;
    for (const auto& [level, pairs] : by_level) {
      if (level != key.level && by_level.contains(key.level)) continue;
      for (const auto& [from, to] : pairs) footprint_.add_lone_message(from, to, key.bytes);
    }
    results::Grounds grounds = footprint_.grounds();
    const bool is_fitted =
        fitted_costs_.contains({key.level == Level::on_node, key.metric, key.bytes});
    if (!is_fitted) grounds.basis = std::max(grounds.basis, Basis::interpolated);
    // The other costs are measured at sizes of their own.
    if (is_fitted && key.metric != metric::one_way_time && grounds.basis == Basis::interpolated)
      return {};
    return grounds;
  }

  /// In a fabric, other pairs than those cross other kinds of link, and collide.
  void sample_routes(const topology::Topology& platform) {
    const std::vector<const LinkKind*> kinds = kinds_of_links(twin_.links, platform);
    const auto is_in_doubt = [&kinds](topology::Hop hop) {
      const LinkKind* const kind = kinds[at(hop.link)];
      return kind == nullptr || !kind->bandwidth_measured || !kind->latency_measured;
    };
    constexpr std::size_t of_each_sort = 24;
    std::vector<topology::HostId> sample;
    const std::size_t stride = (hosts_.size() / of_each_sort) | 1U;
    for (std::size_t i = 0; i < hosts_.size(); i += i < of_each_sort ? 1 : stride)
      sample.push_back(hosts_[i]);
    for (const topology::HostId from : sample) {
      for (const topology::HostId to : sample) {
        if (from != to && std::ranges::any_of(platform.route(from, to), is_in_doubt))
          doubtful_.emplace_back(from, to);
      }
    }
  }

  /// Neighbours meet at every switch of the job, and opposite hosts load every uplink.
  void add_everyone(Bytes bytes) {
    for (const auto& [level, pairs] : neighbours_) {
      for (const auto& [from, to] : pairs) footprint_.add_message(from, to, bytes);
    }
    for (std::size_t i = 0; hosts_.size() > 1 && i < hosts_.size(); ++i)
      footprint_.add_message(hosts_[i], hosts_[(i + hosts_.size() / 2) % hosts_.size()], bytes);
    for (const auto& [from, to] : doubtful_) footprint_.add_message(from, to, bytes);
  }

  const Twin& twin_;
  Footprint footprint_;
  std::set<std::string> fitted_kernels_;
  /// Whether on one host, the metric, and the size.
  std::set<std::tuple<bool, std::string, Bytes>> fitted_costs_;
  /// The job's, in the order of the hierarchy.
  std::vector<topology::HostId> hosts_;
  std::vector<HostPair> doubtful_;
  /// By the level that a series' key would name.
  std::map<std::string, std::vector<HostPair>> neighbours_;
  std::map<std::string, std::vector<HostPair>> ping_pongs_;
};

}  // namespace

Footprint::Footprint(const Twin& twin, const topology::Topology& platform,
                     const std::vector<std::string>& rank_hosts)
    : twin_(twin),
      platform_(platform),
      levels_(twin, platform),
      hierarchy_(platform),
      kinds_(kinds_of_links(twin.links, platform)),
      ranks_on_(platform.hosts().size()) {
  for (const std::string& name : rank_hosts) ++ranks_on_[at(platform.host_named(name))];
}

void Footprint::cross(topology::HostId from, topology::HostId to, Bytes bytes,
                      const topology::Route& route) {
  const Level* const level = levels_.between(from, to);
  const int height = hierarchy_.height(hierarchy_.lowest_common_switch(from, to));
  // The sum of a fabric's route may be known where its parts are not.
  const bool is_as_timed = !platform_.is_tree() && from != to && level != nullptr &&
                           level->height == height &&
                           std::abs(platform_.latency(route) - level->reference.latency) <=
                               1e-6 * level->reference.latency;
  for (const topology::Hop hop : route) {
    const LinkKind* const kind = kinds_[at(hop.link)];
    if (kind == nullptr) {
      assume("edited links");
    } else if (!kind->latency_measured &&
               !(is_as_timed && (kind->bandwidth_measured || kind->at_least > 0))) {
      assume(reason_to_doubt(*kind));
    }
  }
  if (level == nullptr || level->sizes.empty())
    return assume(from == to ? std::string(Level::on_node) : "host links");
  // Pairs that were timed further apart do not show how their time is divided.
  if (platform_.is_tree() && from != to && level->height > height) assume("nearer pairs");
  if (bytes > level->sizes.back() || std::max(bytes, negligible_size) < level->sizes.front())
    seen_.extrapolated.emplace("size");
  if (!std::ranges::binary_search(level->sizes, bytes)) seen_.interpolated = true;
}

void Footprint::add_lone_message(topology::HostId from, topology::HostId to, Bytes bytes) {
  cross(from, to, bytes, platform_.route(from, to));
}

void Footprint::add_message(topology::HostId from, topology::HostId to, Bytes bytes) {
  topology::Route route = platform_.route(from, to);
  cross(from, to, bytes, route);
  seen_.hosts.insert({from, to});
  const double one_flow = platform_.bandwidth(route);
  std::erase_if(route, [this](topology::Hop hop) {
    return platform_.link(hop.link).sharing == topology::Sharing::fat_pipe;
  });
  for (std::size_t i = 0; i < route.size(); ++i) {
    const LinkKind* const kind = kinds_[at(route[i].link)];
    if (kind == nullptr || kind->bandwidth_measured ||
        seen_.assumed.contains(reason_to_doubt(*kind)))
      continue;
    Load& load = seen_.loads[route[i]];
    load.senders.insert(from);
    load.receivers.insert(to);
    for (const auto& [next, sum] : {std::pair(i - 1, &load.inflow), {i + 1, &load.outflow}}) {
      const LinkKind* const beside = next < route.size() ? kinds_[at(route[next].link)] : nullptr;
      if (beside == nullptr || !beside->bandwidth_measured) {
        *sum = std::numeric_limits<double>::infinity();
      } else if (load.beside.insert(route[next]).second) {
        *sum += platform_.link(route[next].link).bandwidth;
      }
    }
    const int flows = std::min(count_of(load.senders), count_of(load.receivers));
    // A pool of cables is known to pass as much as all of them.
    const double known = kind->at_least * platform_.link(route[i].link).bandwidth / kind->bandwidth;
    if (flows > 1 && nearly * std::min({flows * one_flow, load.inflow, load.outflow}) > known)
      assume(reason_to_doubt(*kind));
  }
}

void Footprint::add_library_collective(std::string_view name) {
  const std::optional<NamedCall> call = call_named(twin_.library, name);
  const LearntCollective* const learnt = call ? learnt_of(twin_, *call) : nullptr;
  if (learnt == nullptr) return assume("algorithm");
  seen_.covers_nodes = learnt->most_ranks_per_node > 1;
  if (std::ssize(seen_.hosts) > learnt->most_nodes) seen_.extrapolated.emplace("hosts");
  if (std::ranges::max(ranks_on_) > learnt->most_ranks_per_node)
    seen_.extrapolated.emplace("ranks a host");
}

results::Grounds Footprint::grounds() const {
  std::set<std::string> assumed = seen_.assumed;
  if (seen_.covers_nodes) assumed.erase(std::string(Level::on_node));
  if (!assumed.empty()) return {Basis::assumed, listed_reasons(assumed)};
  std::set<std::string> beyond = seen_.extrapolated;
  if (std::ssize(seen_.hosts) > twin_.most_hosts) beyond.emplace("hosts");
  const auto is_fuller = [this](topology::HostId host) {
    return ranks_on_[at(host)] > twin_.most_ranks_per_host;
  };
  if (std::ranges::any_of(seen_.hosts, is_fuller)) beyond.emplace("ranks a host");
  if (!beyond.empty()) return {Basis::extrapolated, listed_reasons(beyond)};
  return {seen_.interpolated ? Basis::interpolated : Basis::fitted};
}

void set_grounds(results::Result& launch, const Twin& twin, const topology::Topology& platform,
                 const std::vector<std::string>& rank_hosts,
                 const std::vector<HostPair>& ping_pongs) {
  SeriesTracer tracer(twin, platform, rank_hosts, ping_pongs);
  for (results::Series& series : launch.series) series.grounds = tracer.grounds_of(series);
}

}  // namespace mpitwin::twin
