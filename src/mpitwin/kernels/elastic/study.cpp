#include "mpitwin/kernels/elastic/study.hpp"

#include <fmt/core.h>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"

namespace mpitwin::kernels::elastic {
namespace {

constexpr Bytes most_elastic_data = 1024 * GiB;

Schedule read_schedule(scenario::Keys& keys) {
  Schedule schedule{.sizes = keys.integers("schedule", {2, 4, 2}, 1, limits::ranks),
                    .source = keys.choice("source", "auto", {"auto", "spawn", "pool"}),
                    .hosts = keys.texts("hosts", {})};
  if (!schedule.hosts.empty() && count_of(schedule.hosts) < schedule.largest()) {
    keys.refuse("hosts", fmt::format("it must name a host for each of {} ranks, and names {}",
                                     schedule.largest(), schedule.hosts.size()));
  }
  return schedule;
}

std::vector<Bytes> read_elastic_data(scenario::Keys& keys) {
  if (keys.has("data") && keys.has("sizes"))
    keys.refuse("sizes", "give `data` or `sizes`, not both");
  return keys.sizes(keys.has("sizes") ? "sizes" : "data", {4 * MiB}, most_elastic_data);
}

std::vector<Work> work_of(const Study& study) {
  constexpr double resize_time = 0.5;
  const double sizes = count_of(study.schedule.sizes);
  const double iterations = 2 * sizes * study.iterations;  // with and without resizing
  return transformed(study.data, [&](Bytes bytes) {
    return Work{.bytes = iterations * static_cast<double>(bytes),
                .waiting = iterations * study.extra_work + (sizes - 1) * resize_time,
                .repetitions = study.repetitions};
  });
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  // A pass takes seconds. Three samples bound their median with 75% confidence.
  const stats::StoppingRule few{.minimum = 3, .maximum = 5, .precision = 0.05, .confidence = 0.75};
  const Study study{
      .schedule = read_schedule(keys),
      .data = read_elastic_data(keys),
      .iterations = keys.integer("iterations", 20, 1, limits::repetitions),
      .extra_work = keys.seconds("extra_work", 0),
      .cell_time = keys.seconds("cell_time", -1),
      .repetitions = read_repetitions(keys, {.rule = few, .warm_up = 0}),
      .twin = job.is_simulated && job.platform ? twin::read_terms(*job.platform) : twin::Twin{}};
  if (study.schedule.sizes.front() > job.ranks()) {
    keys.refuse("schedule", fmt::format("it starts with {} ranks, but {} were launched",
                                        study.schedule.sizes.front(), job.ranks()));
  }
  // The grid exists twice, and a third time while it moves. Few ranks hold much each, many hold
  // little, so what bounds the launch's memory is the average.
  return {study, 3 * std::ranges::max(study.data) / at(job.ranks()), 1, work_of(study)};
}

Growth growth(scenario::Keys& keys) {
  const Schedule schedule = read_schedule(keys);
  Growth wanted{schedule.sizes.front(), schedule.largest(), schedule.hosts};
  if (schedule.source != "auto") wanted.spawns = schedule.source == "spawn";
  return wanted;
}

void settle_growth(const Growth& decided, scenario::Settings& settings) {
  settings.set("source", decided.spawns.value_or(false) ? "spawn" : "pool");
  if (!decided.hosts.empty())
    settings.set_list("hosts", {decided.hosts.begin(), decided.hosts.end()});
}

}  // namespace

Kernel describe() {
  return {
      .name = kernel_name::elastic,
      .summary = "Grows and shrinks the job round a stencil, and says when each resize has paid",
      .metrics = {"total_time", "unresized_time", "node_seconds", "iteration_time",
                  metric::scale_out_time, "scale_in_time", metric::spawn_time, metric::merge_time,
                  metric::redistribution_time, metric::break_even},
      .prepare = prepare,
      .growth = growth,
      .settle_growth = settle_growth};
}

}  // namespace mpitwin::kernels::elastic
