#include "mpitwin/kernels/pair_latency.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/diagnose/corruption.hpp"
#include "mpitwin/diagnose/load.hpp"
#include "mpitwin/kernels/pair_inquiry.hpp"

namespace mpitwin::kernels {
namespace pairs {
namespace {

using Kind = results::Note::Kind;

constexpr int most_ranks_unsampled = 4096;
constexpr int sampled_rounds = 64;
/// Each takes up to 14 bytes of a result, which must stay readable.
constexpr std::uint64_t most_pair_timings = limits::file_bytes / 16;

/// The ranks host by host, and the hosts switch by switch.
std::vector<int> ranks_in_fabric_order(const measure::Job& job,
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

Study read_study(scenario::Keys& keys, const measure::Job& job) {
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
    const bool is_short = bytes < diagnose::least_load_bytes;
    study.repetitions.push_back(measure::read_repetitions(
        keys,
        {.rule = {
             .minimum = is_short ? 10 : 6, .maximum = is_short ? 60 : 18, .precision = 0.05}}));
  }

  const int wanted = job.ranks() > most_ranks_unsampled ? sampled_rounds : limits::ranks;
  study.rounds.sample(keys.integer("rounds", wanted, 2, limits::ranks), job.seed);
  const std::uint64_t timings_a_round = at(job.ranks() / 2) * study.sizes.size();
  if (at(study.rounds.count()) * timings_a_round > most_pair_timings) {
    keys.refuse(
        "rounds",
        fmt::format("would make the result too large; with these ranks and sizes, give at most {}",
                    most_pair_timings / timings_a_round));
  }
  return study;
}

/// The distributions of the pairs that one rank served, at one size and level.
struct Distributions {
  stats::Histogram pairwise;
  stats::Histogram one_sided;
  stats::Histogram pairwise_minimum;
  stats::Histogram one_sided_minimum;

  void add(const Samples& samples) {
    for (const double time : samples.pairwise) pairwise.add(time);
    for (const double time : samples.one_sided) one_sided.add(time);
    pairwise_minimum.add(std::ranges::min(samples.pairwise));
    one_sided_minimum.add(std::ranges::min(samples.one_sided));
  }

  void record(const measure::Context& context, results::Key key) const {
    for (const auto& [metric, histogram] : {std::pair{"one_way_time", &pairwise},
                                            {"one_sided_time", &one_sided},
                                            {"pair_minimum", &pairwise_minimum},
                                            {"one_sided_minimum", &one_sided_minimum}}) {
      key.metric = metric;
      context.record_merged(key, *histogram);
    }
  }
};

void measure_timer(const measure::Context& context, const Study& study) {
  constexpr int readings = 1000;
  stats::Histogram overhead;
  for (int i = 0; i < readings; ++i) {
    const double began = MPI_Wtime();
    overhead.add(std::max(MPI_Wtime() - began, 0.0));
  }
  context.record_merged(
      {.variant = study.transport, .ranks = context.ranks(), .metric = "timer_overhead"}, overhead);
}

/// Each size has rounds of its own, so that short messages never queue behind long ones.
void measure_rounds(const measure::Context& context, const Study& study, Rallies& rallies,
                    std::size_t size, diagnose::Survey& survey) {
  const Bytes bytes = study.sizes[size];
  std::map<std::string, Distributions> by_level{{"off_node", {}}, {"on_node", {}}};
  for (int round = 0; round < study.rounds.count(); ++round) {
    context.phase(
        fmt::format("{}, round {} of {}", format_bytes(bytes), round + 1, study.rounds.count()));
    context.world.broadcast({});
    std::vector<diagnose::Timing> mine;
    if (const auto peer = study.rounds.partner(round, context.rank())) {
      const Samples samples = rallies.with(*peer, size);
      if (context.rank() < *peer) {
        by_level.at(context.job.level_between(context.rank(), *peer)).add(samples);
        mine.push_back(samples.timing());
      }
    }
    // Gathering each round ends it, and leaves no rank but the root with more than N timings.
    std::vector<diagnose::Timing> all = context.world.gather(mine);
    if (context.world.leads()) survey.rounds[at(round)].timings.push_back(std::move(all));
  }
  for (const auto& [level, distributions] : by_level) {
    distributions.record(
        context,
        {.variant = study.transport, .level = level, .ranks = context.ranks(), .bytes = bytes});
  }
}

void check_payloads(const measure::Context& context, const Study& study, diagnose::Survey& survey) {
  context.phase("bit errors");
  const auto channel = open_channel(context, study, study.patterns.size(), false);
  // A broken fabric damages every pair. Beyond this many a rank, more would say nothing new.
  constexpr std::size_t most_reports = 256;
  std::vector<diagnose::BitErrors> mine;
  for (int round = 0; round < study.rounds.count(); ++round) {
    const auto peer = study.rounds.partner(round, context.rank());
    const std::uint64_t bits =
        peer ? count_wrong_bits(context, *channel, *peer, study.patterns) : 0;
    if (bits > 0 && mine.size() < most_reports) mine.push_back({{*peer, context.rank()}, bits});
    context.recorder.heartbeat();
  }
  survey.bit_errors = context.world.gather(mine);
  if (survey.bit_errors.empty()) return;
  context.note(Kind::warning,
               fmt::format("{} messages arrived with wrong bits; mpitwin diagnose names the cause",
                           survey.bit_errors.size()));
}

/// Rank 0's is filled in as the kernel runs; the others' stay empty.
diagnose::Survey start_survey(const measure::Context& context, const Study& study) {
  if (!context.world.leads()) return {};
  diagnose::Survey survey{.transport = study.transport,
                          .hosts = context.job.hosts,
                          .host_of_rank = context.job.host_of_rank,
                          .sizes = study.sizes,
                          .fabric = study.fabric};
  for (int round = 0; round < study.rounds.count(); ++round)
    survey.rounds.push_back({study.rounds.meetings(round)});
  if (study.rounds.count() < context.ranks() - 1) {
    context.note(Kind::remark,
                 fmt::format("a sample of {} rounds, which reaches every host and uplink",
                             study.rounds.count()));
  }
  if (context.job.platform && !study.fabric) {
    context.note(Kind::warning,
                 "the platform does not list all of the job's hosts, so its hierarchy is not used");
  }
  if (context.ranks() == 1) context.note(Kind::not_applicable, "one rank makes no pair");
  return survey;
}

void run_study(const measure::Context& context, const Study& study) {
  if (const std::string reason = measure::why_no_shmem();
      study.transport == "shmem" && !reason.empty()) {
    return context.note(Kind::not_applicable, "transport shmem: " + reason);
  }
  diagnose::Survey survey = start_survey(context, study);
  measure_timer(context, study);
  if (!study.patterns.empty() && !context.fold_payloads) check_payloads(context, study, survey);
  {
    Rallies rallies(context, study);
    for (std::size_t size = 0; size < study.sizes.size(); ++size)
      measure_rounds(context, study, rallies, size, survey);
    measure_suspects_alone(context, study, rallies, survey);
  }
  if (study.loads_uplinks) measure_uplinks_under_load(context, study, survey);
  if (!context.world.leads()) return;
  for (results::Table& table : diagnose::to_tables(survey)) context.record(std::move(table));
}

}  // namespace
}  // namespace pairs

Prepared prepare_pair_latency(scenario::Keys& keys, const measure::Job& job) {
  auto study = std::make_shared<const pairs::Study>(pairs::read_study(keys, job));
  const Bytes timed =
      std::accumulate(study->sizes.begin(), study->sizes.end(), study->sizes.back());
  return {study->patterns.size() + (pairs::folds_timed_messages() ? 0 : timed),
          [study](const measure::Context& context) { pairs::run_study(context, *study); }};
}

}  // namespace mpitwin::kernels
