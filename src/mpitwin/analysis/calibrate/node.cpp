#include "mpitwin/analysis/calibrate/node.hpp"

#include <algorithm>

#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::calibrate {
namespace {

using twin::Collective;

/// Of the order of what a server of two sockets copies.
constexpr double assumed_memory_bandwidth = 40e9;
/// Below this, latency limits a rate.
constexpr Bytes large_message = 64 * KiB;

/// Rates by size. The largest size says most: no cache holds it.
using Rates = std::map<Bytes, double>;

double at_largest_size(const Rates& rates) {
  return rates.empty() || rates.rbegin()->first < large_message ? 0 : rates.rbegin()->second;
}

void keep_best(Throughput& best, double rate, int flows) {
  if (rate > best.one_way) best = {flows, rate, best.duplex};
}

/// How often the message or block is copied on a single node, at the least.
double least_copies(Collective collective, int ranks) {
  if (collective == Collective::alltoall || collective == Collective::allgather)
    return 1.0 * ranks * (ranks - 1);
  return (collective == Collective::allreduce ? 2.0 : 1.0) * (ranks - 1);
}

void add_collective_bounds(const std::vector<CollectiveTime>& times, Evidence& evidence) {
  std::map<std::tuple<Collective, int, int>, Rates> jobs;
  for (const CollectiveTime& time : times)
    jobs[{time.collective, time.ranks(), time.ranks_per_node}][time.bytes()] =
        static_cast<double>(time.bytes()) / time.seconds;
  for (const auto& [job, rates] : jobs) {
    const auto [collective, ranks, on_node] = job;
    const bool all_copy = collective == Collective::alltoall || collective == Collective::allgather;
    if (ranks <= on_node) {
      keep_best(evidence.memory, at_largest_size(rates) * least_copies(collective, ranks),
                all_copy ? ranks : 1);
    } else if (collective == Collective::alltoall && on_node > 1) {
      keep_best(evidence.host_link, at_largest_size(rates) * on_node * (ranks - on_node), on_node);
    }
  }
}

void add_streams(const results::Result& result, Evidence& evidence) {
  std::map<std::pair<std::string, int>, Rates> streams;
  for (const results::Series& series : result.series) {
    const results::Key& key = series.key;
    const double value = series.launches.empty() ? 0 : series.merged().median();
    if (value <= 0 || key.bytes == 0 || key.level == twin::Level::on_node) continue;
    const int on_node = key.variant == "sendrecv" ? ranks_per_node_of(result, key.ranks) : 0;
    const bool is_plain =
        key.variant == "one_way" || key.variant == "both_ways" || key.variant == "pairs";
    if (key.kernel == kernel_name::bandwidth && is_plain) {
      streams[{key.variant, key.ranks / 2}][key.bytes] = value;
      evidence.used.insert(key);
    } else if (series.unit == "s" && on_node >= key.ranks) {
      streams[{key.variant, on_node}][key.bytes] = on_node * static_cast<double>(key.bytes) / value;
    }
  }
  for (const auto& [stream, rates] : streams) {
    const auto& [variant, flows] = stream;
    if (variant == "both_ways") {
      evidence.host_link.duplex = std::max(evidence.host_link.duplex, at_largest_size(rates));
      continue;
    }
    keep_best(variant == "sendrecv" ? evidence.memory : evidence.host_link, at_largest_size(rates),
              flows);
    if (variant != "pairs" || flows < 2) continue;
    for (const auto& [bytes, rate] : rates)
      evidence.adapter_rates[bytes] = std::max(evidence.adapter_rates[bytes], rate);
  }
}

}  // namespace

void add_full_nodes(const std::vector<Input>& inputs,
                    const std::vector<CollectiveTime>& collectives, Evidence& evidence) {
  for (const Input& input : inputs) add_streams(input.result, evidence);
  add_collective_bounds(collectives, evidence);
}

twin::Node fit_node(const Evidence& evidence, double loopback, int cores) {
  // A few ranks are held back by their own cores, and only show what the memory can do at least.
  constexpr int enough_ranks = 8;
  const auto [flows, rate, duplex] = evidence.memory;
  const bool is_measured = flows >= std::min(enough_ranks, std::max(cores, 2));
  const bool is_full = is_measured && rate < 0.93 * flows * loopback;
  return {.memory_bandwidth = is_full ? rate : std::max(2 * rate, assumed_memory_bandwidth),
          .reduce_time = evidence.reduce_time.value_or(2 / loopback),
          .is_measured = is_measured};
}

}  // namespace mpitwin::calibrate
