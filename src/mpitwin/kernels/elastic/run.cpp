#include "mpitwin/kernels/elastic/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/spawn.hpp"
#include "mpitwin/kernels/elastic/findings.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/scenario/schedule.hpp"
#include "mpitwin/twin/terms/resize_cost.hpp"

namespace mpitwin::kernels {
namespace {

using patterns::RankSource;
using results::Note;

constexpr Bytes most_elastic_data = 1024 * GiB;

struct ElasticStudy {
  scenario::Schedule schedule;
  std::vector<Bytes> data;
  int iterations = 0;
  double extra_work = 0;
  /// Negative leaves it to the platform.
  double cell_time = -1;
  harness::Repetitions repetitions;
};

/// A launch that holds the largest size already is a pool. A simulation must always hold it, so
/// there the first size counts as the launch.
RankSource source_for(const scenario::Schedule& schedule, int launched) {
  if (schedule.source != "auto") {
    return schedule.source == "pool" ? RankSource::pool : RankSource::spawn;
  }
  if (comm::capabilities().simulated) launched = schedule.sizes.front();
  return launched >= schedule.largest() ? RankSource::pool : RankSource::spawn;
}

void require_enough_ranks(const harness::Context& context, const scenario::Schedule& schedule) {
  if (context.ranks() >= schedule.largest()) return;
  const std::string obstacle =
      schedule.source == "pool" ? "source is \"pool\"" : comm::spawn_support().obstacle;
  if (obstacle.empty()) return;
  throw InputError(fmt::format("the schedule reaches {} ranks but {} were launched, and {}",
                               schedule.largest(), context.ranks(), obstacle));
}

/// Real computing takes its own time; simulated computing takes what is modelled here.
twin::ComputeCost modelled_computing(const harness::Context& context, const ElasticStudy& study) {
  if (!comm::capabilities().simulated) return {.cell_time = 0};
  if (study.cell_time >= 0) return {.cell_time = study.cell_time};
  if (const auto learnt = comm::platform_property(twin::compute_cost_property)) {
    return twin::parse_compute_cost(*learnt);
  }
  const twin::ComputeCost assumed;
  context.note(Note::Kind::remark, fmt::format("Computing is assumed to take {} a cell.",
                                               format_seconds(assumed.cell_time)));
  return assumed;
}

void note_source(const harness::Context& context, RankSource source) {
  if (source == RankSource::pool) {
    context.note(Note::Kind::remark, "New ranks came from a pool of parked ranks.");
  } else if (!comm::capabilities().simulated) {
    context.note(Note::Kind::remark, "New ranks were spawned.");
  } else if (comm::platform_property(twin::spawn_cost_property)) {
    context.note(
        Note::Kind::remark,
        "A pool of parked ranks stood in for spawned ones, at the twin's cost of a spawn.");
  } else {
    context.note(
        Note::Kind::warning,
        fmt::format("A pool of parked ranks stood in for spawned ones. The cost of a spawn is "
                    "assumed: {}. Calibrate with a real run of this kernel to learn it.",
                    describe(twin::SpawnCost{})));
  }
}

Passage pass_through(const harness::Context& context, const Course& course, RankSource source,
                     const char* purpose) {
  patterns::ElasticJob job(
      context.comm(),
      {.initial_size = course.schedule.front(), .source = source, .spare_hosts = course.hosts});
  std::size_t announced = course.schedule.size();
  return run_course(job, course, [&](std::size_t stage) {
    if (std::exchange(announced, stage) == stage) return context.recorder.heartbeat();
    context.phase(fmt::format("{}, stage {} of {}, {} ranks", purpose, stage + 1,
                              course.schedule.size(), course.schedule[stage]));
  });
}

void record_findings(const harness::Context& context, results::Result findings) {
  for (results::Series& series : findings.series) context.recorder.add(std::move(series));
  for (results::Table& table : findings.tables) context.recorder.add(std::move(table));
  for (Note& note : findings.notes) context.recorder.add(std::move(note));
}

void study_course(const harness::Context& context, const ElasticStudy& study, const Course& course,
                  RankSource source, Bytes data) {
  const Course fixed{course.workload, std::vector(course.schedule.size(), course.schedule.front())};
  const Passage unresized = pass_through(context, fixed, RankSource::pool, "never resized");

  std::vector<Passage> passages;
  std::vector<double> totals;
  const auto wants_more = [&] {
    const double elapsed = std::reduce(totals.begin(), totals.end());
    return context.world.all(context.rank() != 0 ||
                             study.repetitions.rule.next_batch(totals, elapsed) > 0);
  };
  for (int pass = 0; wants_more(); ++pass) {
    Passage passage = pass_through(context, course, source, "resizing");
    if (context.rank() != 0) continue;
    if (passage.checksum != unresized.checksum) {
      throw RunError("the answer differs from that of a run that never resized");
    }
    if (pass < study.repetitions.warm_up) continue;
    totals.push_back(total_time(passage));
    passages.push_back(std::move(passage));
  }
  if (context.rank() != 0) return;
  record_findings(context, elastic_findings(passages, unresized, study.iterations,
                                            patterns::name_of(source), data));
}

void run_elastic(const harness::Context& context, const ElasticStudy& study) {
  const scenario::Schedule& schedule = study.schedule;
  require_enough_ranks(context, schedule);
  const RankSource source = source_for(schedule, context.ranks());
  note_source(context, source);
  const twin::ComputeCost computing = modelled_computing(context, study);
  for (const Bytes data : study.data) {
    Grid grid = Grid::holding(data, schedule.largest());
    grid.folded = context.fold_payloads;
    const double extra = study.extra_work / static_cast<double>(grid.rows * grid.columns);
    const Course course{{grid, study.iterations, computing, extra},
                        schedule.sizes,
                        context.rank() == 0 ? schedule.hosts : std::vector<std::string>{}};
    study_course(context, study, course, source, data);
  }
  context.note(Note::Kind::remark,
               context.fold_payloads
                   ? "The answer was not checked: the grid is too large to simulate with content."
                   : "The answer equals, bit for bit, that of a run that never resized.");
}

std::vector<Bytes> read_elastic_data(scenario::Keys& keys) {
  if (keys.has("data") && keys.has("sizes"))
    keys.refuse("sizes", "give `data` or `sizes`, not both");
  return keys.sizes(keys.has("sizes") ? "sizes" : "data", {4 * MiB}, most_elastic_data);
}

}  // namespace

Prepared prepare_elastic(scenario::Keys& keys, const harness::Job& job) {
  // A pass takes seconds. Three samples bound their median with 75% confidence.
  const stats::StoppingRule few{.minimum = 3, .maximum = 5, .precision = 0.05, .confidence = 0.75};
  const ElasticStudy study{
      .schedule = scenario::read_schedule(keys),
      .data = read_elastic_data(keys),
      .iterations = keys.integer("iterations", 20, 1, limits::repetitions),
      .extra_work = keys.seconds("extra_work", 0),
      .cell_time = keys.has("cell_time") ? keys.seconds("cell_time", 0) : -1,
      .repetitions = harness::read_repetitions(keys, {.rule = few, .warm_up = 0})};
  if (study.schedule.sizes.front() > job.ranks()) {
    keys.refuse("schedule", fmt::format("it starts with {} ranks, but {} were launched",
                                        study.schedule.sizes.front(), job.ranks()));
  }
  // The grid exists twice, and a third time while it moves. Few ranks hold much each, many hold
  // little, so what bounds the launch's memory is the average.
  return {.payload_bytes = 3 * std::ranges::max(study.data) / at(job.ranks()),
          .run = [study](const harness::Context& context) { run_elastic(context, study); }};
}

void join_elastic_kernel() {
  patterns::ElasticJob job(MPI_COMM_WORLD, {});
  run_course(job, {}, {});
}

}  // namespace mpitwin::kernels
