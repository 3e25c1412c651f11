#include "mpitwin/analysis/loads/link_loads.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "mpitwin/plan/collectives/algorithms.hpp"
#include "mpitwin/plan/collectives/spelled.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::loads {
namespace {

/// Gets a message's receiving rank and its bytes.
using MessageSink = std::function<void(int to, double bytes)>;
/// Gives it those that one rank sends.
using RankMessages = std::function<void(int rank, const MessageSink& sink)>;

RankMessages spelled_messages(const std::string& pattern, int ranks, Bytes bytes) {
  namespace spelled = plan::spelled;
  const std::map<std::string, const spelled::Spelling*> scripts{
      {"binomial_broadcast", &spelled::binomial_broadcast},
      {"binary_broadcast", &spelled::binary_broadcast},
      {"linear_alltoall", &spelled::linear_alltoall},
      {"dissemination", &spelled::dissemination},
      {"ring", &spelled::ring}};
  if (!scripts.contains(pattern)) return nullptr;
  return [spelling = scripts.at(pattern), ranks, bytes](int rank, const MessageSink& sink) {
    for (const spelled::Step& step : spelling->script(rank, ranks, bytes).steps) {
      for (const spelled::Message& sent : step.sends)
        sink(sent.peer, static_cast<double>(sent.length));
    }
  };
}

RankMessages library_messages(const topology::Topology& platform,
                              const std::vector<topology::HostId>& hosts,
                              twin::Collective collective, Bytes bytes) {
  namespace collectives = plan::collectives;
  const collectives::Seating by_node(hosts, 0);
  const int ranks = by_node.size();
  const twin::Choice wanted = decide(twin::read_terms(platform), collective,
                                     {ranks, bytes, by_node.size_of(by_node.fullest_node())})
                                  .choice;
  const Bytes count = collective == twin::Collective::reduce_scatter ? bytes / at(ranks) : bytes;
  const collectives::Call call{collective,
                               wanted.through_leaders ? by_node : collectives::Seating(ranks),
                               static_cast<collectives::Count>(count)};
  return [seating = call.seating, steps = plan_for(call, suited_to(call, wanted))](
             int rank, const MessageSink& sink) {
    collectives::for_each_step(steps, seating.seat_of(rank), [&](const collectives::Step& step) {
      for (const collectives::Transfer& sent : step.sends)
        sink(seating.rank_at(sent.peer), static_cast<double>(sent.extent.length));
    });
  };
}

}  // namespace

std::vector<LinkLoad> link_loads(const topology::Topology& platform,
                                 const std::vector<topology::HostId>& hosts,
                                 const std::string& pattern, Bytes bytes) {
  constexpr int most_messages = 2'000'000;
  const std::optional<twin::Collective> collective = twin::collective_named(pattern);
  const RankMessages messages_of = collective
                                       ? library_messages(platform, hosts, *collective, bytes)
                                       : spelled_messages(pattern, count_of(hosts), bytes);
  std::map<topology::Hop, double> crossed;
  int messages = 0;
  for (int rank = 0; messages_of && rank < count_of(hosts); ++rank) {
    std::map<topology::HostId, double> to_hosts;
    messages_of(rank, [&](int to, double length) {
      to_hosts[hosts[at(to)]] += length;
      ++messages;
    });
    if (messages > most_messages) return {};
    to_hosts.erase(hosts[at(rank)]);
    for (const auto& [host, sum] : to_hosts) {
      for (const topology::Hop hop : platform.route(hosts[at(rank)], host)) crossed[hop] += sum;
    }
  }

  std::vector<LinkLoad> all;
  for (const auto& [lane, sum] : crossed) {
    const topology::Link& link = platform.link(lane.link);
    if (sum > 0 && link.sharing != topology::Sharing::fat_pipe)
      all.push_back({lane, sum, sum / link.bandwidth});
  }
  std::ranges::stable_sort(all, std::greater(), &LinkLoad::seconds);
  return all;
}

}  // namespace mpitwin::loads
