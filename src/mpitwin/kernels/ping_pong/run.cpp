#include "mpitwin/kernels/ping_pong/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/kernels/harness/message_costs.hpp"

namespace mpitwin::kernels {
namespace {

struct PingPong {
  std::vector<int> pair;
  std::vector<Bytes> sizes;
  std::vector<std::string> metrics;
  harness::Repetitions repetitions;
};

/// The first two ranks of one host, or of two; empty if the job has none.
std::vector<int> first_pair_at(const std::string& level, const harness::Job& job) {
  std::vector<int> first_on(job.hosts.size(), -1);
  for (int rank = 0; rank < job.ranks(); ++rank) {
    int& first = first_on[at(job.host_of_rank[at(rank)])];
    if (level == "on_node" && first >= 0) return {first, rank};
    if (level == "off_node" && job.level_between(0, rank) == level) return {0, rank};
    first = rank;
  }
  return {};
}

std::vector<int> read_ping_pong_pair(scenario::Keys& keys, const harness::Job& job) {
  if (keys.has("level")) {
    if (keys.has("pair")) keys.refuse("level", "chooses the pair, so leave `pair` out");
    return first_pair_at(keys.choice("level", "", {"on_node", "off_node"}), job);
  }
  if (job.ranks() < 2) keys.refuse("pair", "needs two ranks, and this job has one");
  std::vector<int> pair = keys.integers("pair", {0, 1}, 0, job.ranks() - 1);
  if (pair.size() != 2 || pair[0] == pair[1]) keys.refuse("pair", "must be two different ranks");
  return pair;
}

std::vector<std::string> read_ping_pong_metrics(scenario::Keys& keys) {
  std::vector<std::string> all = message_cost_metrics();
  all.insert(all.begin(), "one_way_time");
  std::vector<std::string> allowed = all;
  allowed.emplace_back("all");
  const auto chosen = keys.choices("measure", {"one_way_time"}, allowed);
  return std::ranges::count(chosen, "all") > 0 ? all : chosen;
}

/// On both members of the pair, and on rank 0, which records; it may be one of them.
void run_ping_pong(const harness::Context& context, const PingPong& study) {
  if (study.pair.empty()) {
    context.note(results::Note::Kind::not_applicable,
                 "no two ranks of this job lie at the level asked for");
    return;
  }
  const bool takes_part = std::ranges::count(study.pair, context.rank()) > 0;
  if (!takes_part && context.rank() != 0) return;
  const auto pair = [&] { return comm::Team(context.comm(), study.pair); };
  const bool relays = std::ranges::count(study.pair, 0) == 0 && context.rank() != study.pair[1];

  for (const Bytes bytes : study.sizes) {
    context.phase(format_bytes(bytes));
    std::vector<double> one_way;
    if (takes_part) one_way = harness::one_way_times(context, pair(), bytes, study.repetitions);
    for (const std::string& metric : study.metrics) {
      std::vector<double> samples = one_way;
      if (metric != "one_way_time") {
        context.phase(fmt::format("{}, {}", format_bytes(bytes), metric));
        if (takes_part) {
          samples = message_cost_samples(context, pair(), metric, bytes, stats::median(one_way),
                                         study.repetitions);
        }
      }
      if (relays) samples = comm::Team(context.comm(), {0, study.pair[0]}).gather(samples);
      context.record({.level = context.job.level_between(study.pair[0], study.pair[1]),
                      .ranks = 2,
                      .bytes = bytes,
                      .metric = metric},
                     stats::Histogram(samples));
    }
  }
}

}  // namespace

Prepared prepare_ping_pong(scenario::Keys& keys, const harness::Job& job) {
  std::vector<Bytes> powers_of_four;
  for (Bytes bytes = 1; bytes <= MiB; bytes *= 4) powers_of_four.push_back(bytes);
  PingPong study{read_ping_pong_pair(keys, job),
                 keys.sizes("sizes", powers_of_four, limits::message_bytes),
                 read_ping_pong_metrics(keys), harness::read_repetitions(keys)};
  Random(job.seed).shuffle(study.sizes);
  return {2 * std::ranges::max(study.sizes),
          [study](const harness::Context& context) { run_ping_pong(context, study); }};
}

}  // namespace mpitwin::kernels
