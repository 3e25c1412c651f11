#include "mpitwin/plan/multicast/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::plan {
namespace {

using topology::HostId;
using topology::Topology;

/// A platform, and the place in it of each of a job's hosts.
struct HostsOnPlatform {
  Topology platform;
  std::vector<HostId> ids;
  std::string origin;
};

HostsOnPlatform assume_one_switch(int hosts, std::string origin) {
  HostsOnPlatform assumed{topology::flat(hosts), {}, std::move(origin)};
  for (HostId id = 0; id < hosts; ++id) assumed.ids.push_back(id);
  return assumed;
}

HostsOnPlatform locate_hosts(const Topology* platform, const std::vector<std::string>& hosts) {
  if (platform == nullptr) return assume_one_switch(count_of(hosts), "default figures");
  std::vector<HostId> ids;
  for (const std::string& name : hosts) {
    const std::optional<HostId> id = platform->find_host(name);
    if (!id) {
      return assume_one_switch(
          count_of(hosts), fmt::format("default figures, as the platform has no host '{}'", name));
    }
    ids.push_back(*id);
  }
  return {*platform, ids,
          twin::read_twin(*platform)     ? "the calibrated twin"
          : platform->bandwidths_assumed ? "the platform's hierarchy with default figures"
                                         : "the platform's link values"};
}

void add_shared_memory(HostsOnPlatform& located) {
  topology::LinkId memory = topology::none;
  for (const HostId id : located.ids) {
    if (located.platform.host(id).loopback != topology::none) continue;
    if (memory == topology::none) {
      memory = located.platform.add_link({.name = "mpitwin:shared memory",
                                          .bandwidth = topology::assumed_loopback.bandwidth,
                                          .latency = topology::assumed_loopback.latency,
                                          .sharing = topology::Sharing::fat_pipe});
    }
    located.platform.host(id).loopback = memory;
  }
}

}  // namespace

MulticastTransport MulticastTransport::of(bool is_simulated, const std::string& library) {
  if (is_simulated) return fluid();
  // Over TCP, MPICH sends 8 KiB eagerly, header included. Longer chunks that are under way together
  // also arrive together, and the pipeline stalls.
  if (library.starts_with("MPICH")) {
    return {.least_chunk = 6000, .largest_chunk = 8000};
  }
  return {};
}

MulticastTransport MulticastTransport::fluid() {
  return {.depth = 1,
          .receives_ahead = 1,
          .least_chunk = 256,
          .largest_chunk = GiB,
          .parallel_copies = std::numeric_limits<int>::max(),
          .overhead = 0,
          .shared_memory = false};
}

struct MulticastNetwork::Facts {
  Facts(HostsOnPlatform located, const std::vector<int>& host_of_rank,
        const MulticastTransport& used_transport)
      : transport(used_transport),
        origin(std::move(located.origin)),
        platform(std::move(located.platform)),
        hierarchy(platform),
        twin(twin::read_twin(platform).value_or(twin::Twin{})),
        levels(twin, platform),
        order(platform.hosts().size()) {
    for (const int host : host_of_rank) host_of.push_back(located.ids[at(host)]);
    // A twin stands for a real cluster, to which smaller chunks would not be sent.
    if (!twin.levels.empty()) {
      transport.least_chunk = std::clamp(MulticastTransport{}.least_chunk, transport.least_chunk,
                                         transport.largest_chunk);
    }
    int next = 0;
    for (const HostId id : hierarchy.hosts_under(topology::Hierarchy::root)) order[at(id)] = next++;
  }

  MulticastTransport transport;
  std::string origin;
  Topology platform;
  topology::Hierarchy hierarchy;
  twin::Twin twin;
  twin::LevelMap levels;
  /// By host.
  std::vector<int> order;
  /// By rank.
  std::vector<HostId> host_of;
};

MulticastNetwork::MulticastNetwork(const Topology* platform, const std::vector<std::string>& hosts,
                                   const std::vector<int>& host_of_rank,
                                   const MulticastTransport& transport) {
  HostsOnPlatform located = locate_hosts(platform, hosts);
  if (transport.shared_memory) add_shared_memory(located);
  facts_ = std::make_shared<const Facts>(std::move(located), host_of_rank, transport);
}

const MulticastTransport& MulticastNetwork::transport() const { return facts_->transport; }

const std::string& MulticastNetwork::origin() const { return facts_->origin; }

int MulticastNetwork::host_order(int rank) const {
  return facts_->order[at(facts_->host_of[at(rank)])];
}

int MulticastNetwork::leaf_of(int rank) const {
  return facts_->hierarchy.leaf_of(facts_->host_of[at(rank)]);
}

int MulticastNetwork::closeness(int a, int b) const {
  const auto& [host_of, hierarchy] = std::tie(facts_->host_of, facts_->hierarchy);
  if (host_of[at(a)] == host_of[at(b)]) return hierarchy.switch_count();
  return hierarchy.depth(hierarchy.lowest_common_switch(host_of[at(a)], host_of[at(b)]));
}

int MulticastNetwork::lanes() const { return 2 * count_of(facts_->platform.links()); }

void MulticastNetwork::append_route(std::vector<Lane>& route, int from, int to) const {
  const Topology& platform = facts_->platform;
  for (const auto hop : platform.route(facts_->host_of[at(from)], facts_->host_of[at(to)])) {
    const topology::Link& link = platform.link(hop.link);
    route.push_back({2 * hop.link + (hop.down ? 1 : 0), link.latency, 1 / link.bandwidth,
                     link.sharing != topology::Sharing::fat_pipe});
  }
}

MulticastNetwork::Surcharge MulticastNetwork::surcharge(int from, int to, Bytes bytes) const {
  const HostId a = facts_->host_of[at(from)];
  const HostId b = facts_->host_of[at(to)];
  const twin::Level* level = facts_->levels.between(a, b);
  if (level == nullptr) return {.overhead = facts_->transport.overhead};
  const auto size = static_cast<double>(bytes);
  const auto [latency, bandwidth] = level->reference;
  const double burst = a == b ? 0 : facts_->twin.burst;
  const twin::Cost cost = level->cost(size);
  return {.excess = cost.time - latency - std::max(size - burst, 0.0) / bandwidth,
          .overhead = cost.isend,
          .credit = burst / bandwidth};
}

int MulticastNetwork::farthest(const std::vector<int>& ranks) const {
  const Topology& platform = facts_->platform;
  const HostId source = facts_->host_of[at(ranks.front())];
  int found = ranks.back();
  std::pair slowest(0.0, 0.0);
  for (std::size_t i = 1; i < ranks.size(); ++i) {
    const topology::Route route = platform.route(source, facts_->host_of[at(ranks[i])]);
    const std::pair slowness(1 / platform.bandwidth(route), platform.latency(route));
    if (slowness <= slowest) continue;
    slowest = slowness;
    found = ranks[i];
  }
  return found;
}

}  // namespace mpitwin::plan
