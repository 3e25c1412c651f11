#include "mpitwin/kernels/ping_pong/study.hpp"

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/scenario/ping_pongs.hpp"

namespace mpitwin::kernels::ping_pong {
namespace {

std::vector<std::string> all_metrics() {
  return {metric::of_a_message.begin(), metric::of_a_message.end()};
}

std::vector<std::string> read_metrics(scenario::Keys& keys) {
  std::vector<std::string> allowed = all_metrics();
  allowed.emplace_back("all");
  const auto chosen = keys.choices("measure", {metric::one_way_time}, allowed);
  return std::ranges::count(chosen, "all") > 0 ? all_metrics() : chosen;
}

std::vector<Work> work_of(const Study& study) {
  std::vector<Work> work;
  if (study.pair.empty()) return work;
  for (const Bytes bytes : study.sizes) {
    for (const std::string& name : study.metrics) {
      Work& series = work.emplace_back(round_trips(1, bytes, study.repetitions));
      if (name == metric::late_receiver_send_time) series.waiting = 1e-3;
      if (name == metric::gap)
        series.bytes = std::max(series.bytes, std::min(8 * series.bytes, 1e6));
    }
  }
  return work;
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  std::vector<Bytes> powers_of_four;
  for (Bytes bytes = 1; bytes <= MiB; bytes *= 4) powers_of_four.push_back(bytes);
  std::vector<std::string> hosts(job.host_of_rank.size());
  for (int rank = 0; rank < job.ranks(); ++rank) hosts[at(rank)] = job.host_of(rank);
  Study study{scenario::read_pair(keys, hosts),
              keys.sizes("sizes", powers_of_four, limits::message_bytes), read_metrics(keys),
              read_repetitions(keys)};
  Random(job.seed).shuffle(study.sizes);
  return {study, 2 * std::ranges::max(study.sizes), 1, work_of(study)};
}

/// A stream's bandwidth is the size over the gap between its messages.
std::optional<Imitation> imitate(const results::Key& key) {
  using enum Imitation::Traffic;
  if (results::is_stream(key)) return Imitation{"measure", metric::gap, trains};
  if (key.kernel != kernel_name::ping_pong || !key.variant.empty() ||
      !metric::is_among(key.metric, metric::of_a_message))
    return std::nullopt;
  return Imitation{"measure", key.metric, key.metric == metric::one_way_time ? one_pair : trains};
}

}  // namespace

Kernel describe() {
  return {.name = kernel_name::ping_pong,
          .summary = "What a message between two ranks costs: time, overheads, gap and protocol",
          .metrics = all_metrics(),
          .prepare = prepare,
          .imitate = imitate};
}

}  // namespace mpitwin::kernels::ping_pong
