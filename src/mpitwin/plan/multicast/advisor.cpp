#include "mpitwin/plan/multicast/advisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <utility>

namespace mpitwin::plan {
namespace {

using Algorithm = MulticastAlgorithm;

/// More chunks must gain this much to be worth their messages.
constexpr double worthwhile_gain = 1.002;

/// The fewest chunks of at most `chunk` bytes.
int chunks_within(Bytes bytes, Bytes chunk) {
  chunk = std::min(chunk, largest_multicast_chunk);
  const Bytes chunks = std::max<Bytes>(1, (bytes + chunk - 1) / chunk);
  if (chunks <= most_multicast_chunks) return static_cast<int>(chunks);
  throw std::invalid_argument(fmt::format("{} in chunks of {} is more than {} chunks",
                                          format_bytes(bytes), format_bytes(chunk),
                                          most_multicast_chunks));
}

/// min(size / 2048, destinations), and at least one.
int chunks_by_destinations(Bytes bytes, int destinations) {
  const auto chunks = static_cast<int>(std::min<Bytes>(bytes / 2048, at(destinations)));
  return std::max(chunks, chunks_within(bytes, largest_multicast_chunk));
}

/// For each height of tree, the least fan-out that reaches it; and a chain.
std::set<int> useful_fan_outs(int destinations) {
  std::set<int> fan_outs{1};
  int last_height = destinations;
  for (int fan_out = 2; fan_out < destinations && last_height > 2; ++fan_out) {
    int height = 0;
    for (std::int64_t level = 1, reached = 0; reached < destinations; reached += level *= fan_out) {
      ++height;
    }
    if (height < std::exchange(last_height, height)) fan_outs.insert(fan_out);
  }
  return fan_outs;
}

int default_fan_out(Algorithm algorithm, int wanted) {
  if (algorithm == Algorithm::topology_aware) return wanted > 0 ? wanted : 1;
  if (algorithm != Algorithm::tree && algorithm != Algorithm::pipelined_tree) return 0;
  return wanted > 0 ? wanted : 2;
}

}  // namespace

MulticastAdvisor::MulticastAdvisor(MulticastGroup group, MulticastNetwork network)
    : group_(std::move(group)),
      network_(std::move(network)),
      farthest_(network_.farthest(group_.ranks())) {
  if (group_.destinations() == 0) return;
  // `tree` does not stand: its leaders send each byte up to three times.
  candidates_.push_back(candidate(Algorithm::direct, 0));
  if (group_.destinations() == 1) return;
  for (const int fan_out : useful_fan_outs(group_.destinations())) {
    candidates_.push_back(candidate(Algorithm::topology_aware, fan_out));
    candidates_.push_back(candidate(Algorithm::pipelined_tree, fan_out));
  }
  candidates_.push_back(candidate(Algorithm::circulant, 0));
  candidates_.push_back(candidate(Algorithm::ring, 0));
}

MulticastAdvisor::Candidate MulticastAdvisor::candidate(Algorithm algorithm, int fan_out) const {
  const MulticastShape shape{.algorithm = algorithm, .fan_out = fan_out};
  const auto known = std::ranges::find(candidates_, shape, &Candidate::shape);
  if (known != candidates_.end()) return *known;
  return {shape, pipeline_cost(shape, group_, network_)};
}

std::vector<int> MulticastAdvisor::chunk_counts(Bytes bytes, Bytes chunk) const {
  if (chunk > 0) return {chunks_within(bytes, chunk)};
  const MulticastTransport& transport = network_.transport();
  std::vector<int> counts{chunks_within(bytes, largest_multicast_chunk)};
  const Bytes most = std::min<Bytes>(bytes / transport.least_chunk, most_multicast_chunks);
  const Bytes least = (bytes + transport.largest_chunk - 1) / transport.largest_chunk;
  for (Bytes count = std::max<Bytes>(std::min(least, most), 2); count <= most;
       count += 1 + count / 8) {
    counts.push_back(static_cast<int>(count));
  }
  return counts;
}

std::vector<MulticastAdvisor::Candidate> MulticastAdvisor::rank(std::vector<Candidate> candidates,
                                                                Bytes bytes, Bytes chunk) const {
  const auto try_chunks = [&](int chunks, bool for_ring) {
    const auto surcharge = network_.surcharge(group_.root(), farthest_, bytes / at(chunks));
    for (Candidate& candidate : candidates) {
      if ((candidate.shape.algorithm == Algorithm::ring) != for_ring) continue;
      const double seconds = candidate.cost.seconds(bytes, chunks, surcharge);
      if (seconds * worthwhile_gain >= candidate.seconds) continue;
      candidate.seconds = seconds;
      candidate.shape.chunks = chunks;
    }
  };
  for (Candidate& candidate : candidates) candidate.seconds = INFINITY;
  const std::vector<int> counts = chunk_counts(bytes, chunk);
  for (const int chunks : counts) try_chunks(chunks, false);
  const int ring_chunks = group_.destinations();
  if (counts.size() > 1 && counts[1] <= ring_chunks && ring_chunks <= counts.back()) {
    try_chunks(ring_chunks, true);
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::seconds);
  return candidates;
}

std::vector<MulticastAdvisor::Candidate> MulticastAdvisor::contenders(
    Bytes bytes, const MulticastTuning& tuning) const {
  if (tuning.fan_out == 0) return rank(candidates_, bytes, tuning.chunk);
  std::vector<Candidate> allowed = candidates_;
  std::erase_if(allowed, [](const Candidate& candidate) { return candidate.shape.fan_out > 0; });
  allowed.push_back(candidate(Algorithm::topology_aware, tuning.fan_out));
  allowed.push_back(candidate(Algorithm::pipelined_tree, tuning.fan_out));
  return rank(std::move(allowed), bytes, tuning.chunk);
}

MulticastShape MulticastAdvisor::forced(Bytes bytes, const MulticastTuning& tuning) const {
  const Algorithm algorithm = tuning.algorithm;
  const int fan_out = std::min(default_fan_out(algorithm, tuning.fan_out), group_.size());
  if (tuning.chunk > 0) return {algorithm, chunks_within(bytes, tuning.chunk), fan_out};
  if (algorithm == Algorithm::direct || algorithm == Algorithm::ring ||
      algorithm == Algorithm::tree) {
    return {algorithm, chunks_by_destinations(bytes, group_.destinations()), fan_out};
  }
  return rank({candidate(algorithm, fan_out)}, bytes, 0).front().shape;
}

MulticastShape MulticastAdvisor::choose(Bytes bytes, const MulticastTuning& tuning) const {
  if (tuning.fan_out < 0) throw std::invalid_argument("a multicast's fan-out is negative");
  if (group_.destinations() == 0) return {};
  if (tuning.algorithm != Algorithm::automatic) return forced(bytes, tuning);
  return contenders(bytes, tuning).front().shape;
}

MulticastAdvice MulticastAdvisor::advise(Bytes bytes, const MulticastTuning& tuning) const {
  const MulticastShape shape = choose(bytes, tuning);
  if (group_.destinations() == 0) return {shape, "there is no destination"};
  if (tuning.algorithm != Algorithm::automatic) return {shape, describe(shape) + ", as asked"};

  const std::vector<Candidate> ranked = contenders(bytes, tuning);
  std::string reason =
      fmt::format("{}: {} to {} members should take {} by {}", describe(shape), format_bytes(bytes),
                  group_.size(), format_seconds(ranked.front().seconds), network_.origin());
  std::set<Algorithm> named{shape.algorithm};
  for (const Candidate& other : ranked) {
    if (std::isinf(other.seconds) || !named.insert(other.shape.algorithm).second) continue;
    reason += fmt::format("{} {} {}", named.size() == 2 ? "; at best" : ",",
                          name_of(other.shape.algorithm), format_seconds(other.seconds));
  }
  return {shape, reason};
}

}  // namespace mpitwin::plan
