#include <optional>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/kernels/collective/forcing.hpp"
#include "mpitwin/kernels/collective/patterns.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::kernels::collective {
namespace {

void measure_case(const harness::Context& context, const Study& study, const Case& which) {
  const std::string& name = which.pattern.name;
  const auto record = [&](const char* statistic, const std::vector<double>& times) {
    if (!context.world.leads()) return;
    context.recorder.add(results::Series{
        .key = {context.kernel, which.variant(), "", context.ranks(), which.bytes, statistic},
        .launches = {stats::Histogram(times)},
        .averages_only = !study.loop.empty(),
        .loop = study.loop,
        .algorithm = which.pattern.spelling == nullptr ? comm::latest_algorithm(name) : ""});
  };
  context.phase(which.name());
  harness::Payload buffer = context.payload(which.buffer);
  std::optional<ForcedAlgorithm> forced;
  if (const auto collective = twin::collective_named(name); collective && !which.algorithm.empty())
    forced.emplace(context.world, context.job, *collective, which.algorithm);
  const comm::Team callers(forced ? forced->comm() : context.comm());
  const harness::Context calling{context.job, callers, context.clock, context.recorder};
  const harness::Experiment experiment = experiment_for(calling, which, buffer);
  if (study.loop.empty()) {
    return record(metric::completion_time,
                  harness::completion_times(context, context.world, experiment, which.repetitions));
  }
  const harness::RankMeans means = harness::rank_means(context, experiment, which.repetitions);
  record(metric::completion_time, {means.slowest});
  record(metric::mean_rank_time, {means.mean});
}

void run_study(const harness::Context& context, const Study& study) {
  for (const Case& which : study.cases) measure_case(context, study, which);
}

}  // namespace

harness::RankSide rank_side() { return harness::RankSide(run_study); }

}  // namespace mpitwin::kernels::collective
