#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/spawn.hpp"
#include "mpitwin/kernels/elastic/findings.hpp"
#include "mpitwin/kernels/elastic/study.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/twin/terms/resize_cost.hpp"

namespace mpitwin::kernels::elastic {
namespace {

using patterns::RankSource;
using results::Note;

/// A launch that holds the largest size already is a pool. A simulation must always hold it, so
/// there the first size counts as the launch.
RankSource source_for(const Schedule& schedule, const Job& job) {
  if (schedule.source != "auto") {
    return schedule.source == "pool" ? RankSource::pool : RankSource::spawn;
  }
  const int launched = job.is_simulated ? schedule.sizes.front() : job.ranks();
  return launched >= schedule.largest() ? RankSource::pool : RankSource::spawn;
}

void require_enough_ranks(const harness::Context& context, const Schedule& schedule) {
  if (context.ranks() >= schedule.largest()) return;
  const std::string obstacle =
      schedule.source == "pool" ? "source is \"pool\"" : comm::spawn_support().obstacle;
  if (obstacle.empty()) return;
  throw InputError(fmt::format("the schedule reaches {} ranks but {} were launched, and {}",
                               schedule.largest(), context.ranks(), obstacle));
}

/// Real computing takes its own time; simulated computing takes what is modelled here.
twin::ComputeCost modelled_computing(const harness::Context& context, const Study& study) {
  if (!context.job.is_simulated) return {.cell_time = 0};
  if (study.cell_time >= 0) return {.cell_time = study.cell_time};
  if (study.twin.compute) return *study.twin.compute;
  const twin::ComputeCost assumed;
  context.note(Note::Kind::remark, fmt::format("Computing is assumed to take {} a cell.",
                                               format_seconds(assumed.cell_time)));
  return assumed;
}

void note_source(const harness::Context& context, const Study& study, RankSource source) {
  if (source == RankSource::pool) {
    context.note(Note::Kind::remark, "New ranks came from a pool of parked ranks.");
  } else if (!context.job.is_simulated) {
    context.note(Note::Kind::remark, "New ranks were spawned.");
  } else if (study.twin.spawn) {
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

void study_course(const harness::Context& context, const Study& study, const Course& course,
                  RankSource source, Bytes data) {
  const Course fixed{course.workload, std::vector(course.schedule.size(), course.schedule.front())};
  const Passage unresized = pass_through(context, fixed, RankSource::pool, "never resized");

  std::vector<Passage> passages;
  const auto resize = [&](const harness::Batch& batch, std::vector<double>& totals) {
    for (int left = batch.warm_up;; --left) {
      Passage passage = pass_through(context, course, source, "resizing");
      const bool leads = context.rank() == 0;
      if (leads && passage.checksum != unresized.checksum)
        throw RunError("the answer differs from that of a run that never resized");
      const double total = context.world.max({leads ? total_time(passage) : 0}).front();
      if (left > 0) continue;
      passages.push_back(std::move(passage));
      return totals.emplace_back(total);  // a pass is long, so the rule looks after each
    }
  };
  context.world.max({0.0});  // parked ranks leave a pass early
  harness::repeat(study.repetitions, resize);
  if (context.rank() != 0) return;
  record_findings(context, elastic_findings(passages, unresized, study.iterations,
                                            patterns::name_of(source), data));
}

void run_elastic(const harness::Context& context, const Study& study) {
  const Schedule& schedule = study.schedule;
  require_enough_ranks(context, schedule);
  const RankSource source = source_for(schedule, context.job);
  note_source(context, study, source);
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

void join_job() {
  patterns::ElasticJob job(MPI_COMM_WORLD, {});
  run_course(job, {}, {});
}

}  // namespace

harness::RankSide rank_side() { return harness::RankSide(run_elastic, join_job); }

}  // namespace mpitwin::kernels::elastic
