#include "mpitwin/kernels/pair_latency/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "mpitwin/analysis/diagnose/survey/bit_check.hpp"
#include "mpitwin/analysis/diagnose/survey/survey.hpp"
#include "mpitwin/base/limits.hpp"

namespace mpitwin::kernels::pair_latency {
namespace {

constexpr int most_ranks_unsampled = 4096;
constexpr int sampled_rounds = 64;
/// A simulation meets all pairs of so many ranks, and of more a sample of about so many pairs.
constexpr int most_simulated_ranks_unsampled = 256;
constexpr int simulated_pairs = 16'384;
constexpr int fewest_rounds = 4;
/// Each takes up to 14 bytes of a result, which must stay readable.
constexpr std::uint64_t most_pair_timings = limits::file_bytes / 16;

constexpr stats::StoppingRule short_rule{.minimum = 10, .maximum = 60, .precision = 0.05};
constexpr stats::StoppingRule long_rule{.minimum = 6, .maximum = 18, .precision = 0.05};
/// Long messages contend within a round. Pairs that went on after others had stopped would meet
/// less contention, and so not refine their median but measure another.
constexpr stats::StoppingRule contended_rule{.minimum = 4, .maximum = 4, .precision = 0.05};

/// The ranks host by host, and the hosts switch by switch.
std::vector<int> ranks_in_fabric_order(const Job& job,
                                       const std::optional<diagnose::Fabric>& fabric) {
  std::vector<int> place(job.hosts.size());
  std::iota(place.begin(), place.end(), 0);
  if (fabric) {
    const std::vector<int> hosts = fabric->hosts_under()[at(fabric->root())];
    for (int i = 0; i < count_of(hosts); ++i) place[at(hosts[at(i)])] = i;
  }
  std::vector<int> ranks(at(job.ranks()));
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, {},
                           [&](int rank) { return place[at(job.host_of_rank[at(rank)])]; });
  return ranks;
}

void choose_rounds(scenario::Keys& keys, const Job& job, Study& study) {
  int wanted = job.ranks() > most_ranks_unsampled ? sampled_rounds : limits::ranks;
  if (job.is_simulated && job.ranks() > most_simulated_ranks_unsampled)
    wanted = std::max(simulated_pairs / (job.ranks() / 2), fewest_rounds);
  study.rounds.sample(keys.integer("rounds", wanted, 2, limits::ranks), job.seed);
  const std::uint64_t timings_a_round = at(job.ranks() / 2) * study.sizes.size();
  if (at(study.rounds.count()) * timings_a_round <= most_pair_timings) return;
  keys.refuse(
      "rounds",
      fmt::format("would make the result too large; with these ranks and sizes, give at most {}",
                  most_pair_timings / timings_a_round));
}

std::vector<Work> work_of(const Study& study, int ranks) {
  std::vector<Work> work;
  for (std::size_t i = 0; i < study.sizes.size(); ++i) {
    work.push_back(round_trips(ranks - 1, study.sizes[i], study.in_round[i]));
    work.push_back(round_trips(std::min(study.recheck, ranks), study.sizes[i], study.alone[i]));
  }
  return work;
}

double messages_of(const Study& study, int ranks) {
  constexpr double round_trips_besides = 3;
  double messages = 0;
  for (std::size_t i = 0; i < study.sizes.size(); ++i) {
    messages +=
        1.0 * study.rounds.count() * ranks * (study.in_round[i].rule.minimum + round_trips_besides);
    messages += 4.0 * ranks * (study.alone[i].rule.minimum + round_trips_besides);
  }
  return messages;
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  auto fabric = diagnose::fabric_if_known(job.platform, job.hosts);
  const plan::PairRounds rounds(ranks_in_fabric_order(job, fabric));
  Study study{.transport = keys.choice("transport", "mpi", {"mpi", "shmem"}),
              .sizes = keys.sizes("sizes", {8, MiB}, limits::message_bytes),
              .patterns = diagnose::test_patterns(
                  keys.bytes("check_size", 64 * KiB, limits::message_bytes), job.seed),
              .recheck = keys.integer("recheck", std::clamp(8 * count_of(job.hosts), 64, 2048), 0,
                                      10'000'000),
              .loads_uplinks = keys.flag("load_uplinks", true),
              .fabric = std::move(fabric),
              .rounds = rounds};
  std::ranges::sort(study.sizes);
  for (const Bytes bytes : study.sizes) {
    const bool is_long = bytes >= diagnose::bandwidth_sized;
    study.in_round.push_back(read_repetitions(keys, {is_long ? contended_rule : short_rule}));
    study.alone.push_back(read_repetitions(keys, {is_long ? long_rule : short_rule}));
  }
  choose_rounds(keys, job, study);
  const Bytes timed = std::accumulate(study.sizes.begin(), study.sizes.end(), study.sizes.back());
  return {study,
          study.patterns.size() + (job.is_simulated ? 0 : timed),
          1,
          work_of(study, job.ranks()),
          messages_of(study, job.ranks()),
          reads_quick_sharing(keys, job)};
}

}  // namespace

Kernel describe() {
  return {.name = kernel_name::pair_latency,
          .summary = "Times every pair of ranks, and follows up the slow ones, for `diagnose`",
          .metrics = {metric::one_way_time, "one_sided_time", "pair_minimum", "one_sided_minimum",
                      metric::timer_overhead},
          .prepare = prepare};
}

}  // namespace mpitwin::kernels::pair_latency
