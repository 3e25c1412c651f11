#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/kernels/pair_latency/inquiry.hpp"
#include "mpitwin/kernels/pair_latency/study.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::kernels::pair_latency {
namespace {

using Kind = results::Note::Kind;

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

  void record(const harness::Context& context, results::Key key) const {
    for (const auto& [metric, histogram] : {std::pair{metric::one_way_time, &pairwise},
                                            {"one_sided_time", &one_sided},
                                            {"pair_minimum", &pairwise_minimum},
                                            {"one_sided_minimum", &one_sided_minimum}}) {
      key.metric = metric;
      context.record_merged(key, *histogram);
    }
  }
};

void measure_timer(const harness::Context& context, const Study& study) {
  constexpr int intervals = 1000;
  std::vector<double> readings(intervals + 1);
  for (double& reading : readings) reading = MPI_Wtime();
  stats::Histogram overhead;
  for (std::size_t i = 1; i < readings.size(); ++i)
    overhead.add(std::max(readings[i] - readings[i - 1], 0.0));
  context.record_merged(
      {.variant = study.transport, .ranks = context.ranks(), .metric = metric::timer_overhead},
      overhead);
}

/// Adds one size to the survey's rounds, from the timings of the pairs that each rank served. They
/// go straight to rank 0: in a tree, other ranks would hold a share of the whole matrix.
void collect_matrix(const harness::Context& context, const Study& study,
                    const std::vector<diagnose::Timing>& served, diagnose::Survey& survey) {
  const auto row_of = [&](int rank) {
    if (rank == 0) return served;
    return comm::Team(context.comm(), {0, rank})
        .gather(context.world.leads() ? std::vector<diagnose::Timing>{} : served);
  };
  if (!context.world.leads()) {
    row_of(context.rank());
    return;
  }
  for (diagnose::Round& round : survey.rounds)
    round.timings.emplace_back().reserve(round.ranks.size());
  for (int rank = 0; rank < context.ranks(); ++rank) {
    const std::vector<diagnose::Timing> row = row_of(rank);
    auto next = row.begin();
    for (int round = 0; round < study.rounds.count(); ++round) {
      if (study.rounds.partner(round, rank) > rank)
        survey.rounds[at(round)].timings.back().push_back(*next++);
    }
    context.recorder.heartbeat();
  }
}

/// Each size has rounds of its own, so that short messages never queue behind long ones.
void measure_rounds(const harness::Context& context, const Study& study, Rallies& rallies,
                    std::size_t size, diagnose::Survey& survey) {
  const Bytes bytes = study.sizes[size];
  std::map<std::string, Distributions> by_level{{"off_node", {}}, {"on_node", {}}};
  std::vector<diagnose::Timing> served;
  context.world.barrier();
  for (int round = 0; round < study.rounds.count(); ++round) {
    context.phase(
        fmt::format("{}, round {} of {}", format_bytes(bytes), round + 1, study.rounds.count()));
    if (const auto peer = study.rounds.partner(round, context.rank())) {
      const Samples samples = rallies.with(*peer, size, study.in_round[size]);
      if (context.rank() < *peer) {
        by_level.at(context.job.level_between(context.rank(), *peer)).add(samples);
        served.push_back(samples.timing());
      }
    }
    context.world.barrier();
  }
  collect_matrix(context, study, served, survey);
  for (const auto& [level, distributions] : by_level) {
    distributions.record(
        context,
        {.variant = study.transport, .level = level, .ranks = context.ranks(), .bytes = bytes});
  }
}

void check_payloads(const harness::Context& context, const Study& study, diagnose::Survey& survey) {
  context.phase("bit errors");
  BitCheck check(context, study);
  // A broken fabric damages every pair. Beyond this many a rank, more would say nothing new.
  constexpr std::size_t most_reports = 256;
  std::vector<diagnose::BitErrors> mine;
  for (int round = 0; round < study.rounds.count(); ++round) {
    const auto peer = study.rounds.partner(round, context.rank());
    const std::uint64_t bits = peer ? check.with(*peer) : 0;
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
diagnose::Survey start_survey(const harness::Context& context, const Study& study) {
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

void run_study(const harness::Context& context, const Study& study) {
  if (const std::string reason = harness::why_no_shmem();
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

harness::RankSide rank_side() { return harness::RankSide(run_study); }

}  // namespace mpitwin::kernels::pair_latency
