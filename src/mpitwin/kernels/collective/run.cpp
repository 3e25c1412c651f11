#include "mpitwin/kernels/collective/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/kernels/collective/patterns.hpp"
#include "mpitwin/twin/collective_rules.hpp"

namespace mpitwin::kernels {
namespace {

struct CollectiveCase {
  CollectivePattern pattern;
  Bytes bytes = 0;
  Bytes buffer = 0;
  /// As in results::Series.
  std::string loop;
};

std::vector<CollectiveCase> read_collective_cases(scenario::Keys& keys, int ranks) {
  const std::vector<CollectivePattern> patterns = collective_patterns();
  std::vector<std::string> names(patterns.size());
  std::ranges::transform(patterns, names.begin(), &CollectivePattern::name);
  std::vector<std::string> usual;
  for (const CollectivePattern& pattern : patterns) {
    if (pattern.by_default) usual.push_back(pattern.name);
  }
  std::string loop = keys.choice("loop", "common_start", {"common_start", "osu", "imb"});
  if (loop == "common_start") loop.clear();
  const auto sizes = keys.sizes("sizes", {8, KiB, 64 * KiB, MiB}, limits::message_bytes);

  std::vector<CollectiveCase> cases;
  for (const std::string& name : keys.choices("patterns", usual, names)) {
    const CollectivePattern& pattern = *std::ranges::find(patterns, name, &CollectivePattern::name);
    for (const Bytes bytes : name == "barrier" ? std::vector<Bytes>{0} : sizes) {
      cases.push_back({pattern, bytes, pattern.buffer(ranks, bytes), loop});
    }
  }
  return cases;
}

void record_collective(const harness::Context& context, const CollectiveCase& which,
                       const char* metric, const std::vector<double>& times) {
  if (!context.world.leads()) return;
  context.recorder.add(results::Series{
      .key = {context.kernel, which.pattern.name, "", context.ranks(), which.bytes, metric},
      .launches = {stats::Histogram(times)},
      .averages_only = !which.loop.empty(),
      .loop = which.loop,
      .algorithm = twin::collective_named(which.pattern.name)
                       ? comm::latest_algorithm(which.pattern.name)
                       : ""});
}

void measure_collective(const harness::Context& context, const CollectiveCase& which,
                        const harness::Repetitions& repetitions) {
  context.phase(fmt::format("{}, {}", which.pattern.name, format_bytes(which.bytes)));
  harness::Payload buffer = context.payload(which.buffer);
  const harness::Experiment experiment = which.pattern.experiment(context, which.bytes, buffer);
  if (which.loop.empty()) {
    record_collective(context, which, "completion_time",
                      harness::completion_times(context, context.world, experiment, repetitions));
    return;
  }
  const harness::RankMeans means = harness::rank_means(context, experiment, repetitions);
  record_collective(context, which, "completion_time", {means.slowest});
  record_collective(context, which, "mean_rank_time", {means.mean});
}

}  // namespace

Prepared prepare_collective(scenario::Keys& keys, const harness::Job& job) {
  std::vector<CollectiveCase> cases = read_collective_cases(keys, job.ranks());
  const harness::Repetitions repetitions = harness::read_repetitions(keys);
  Random(job.seed).shuffle(cases);
  const bool all_pairs =
      std::ranges::any_of(cases, &CollectivePattern::all_pairs, &CollectiveCase::pattern);
  return {std::ranges::max(cases, {}, &CollectiveCase::buffer).buffer,
          [cases, repetitions](const harness::Context& context) {
            for (const CollectiveCase& next : cases) measure_collective(context, next, repetitions);
          },
          all_pairs ? job.ranks() : 1};
}

}  // namespace mpitwin::kernels
