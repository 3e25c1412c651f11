#include "mpitwin/kernels/elastic/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"
#include "mpitwin/twin/terms/resize_cost.hpp"

namespace mpitwin::kernels::elastic {
namespace {

/// A resize with the stages on either side of it.
struct Transition {
  const Stage& before;
  const Resize& resize;
  const Stage& after;

  bool grows() const { return after.ranks > before.ranks; }
  std::string name() const { return fmt::format("{} to {}", before.ranks, after.ranks); }

  /// Growing is to save time, and shrinking to save node-seconds.
  std::optional<double> break_even(int iterations) const {
    const double cost = resize.time + resize.redistribution_time;
    const double hosts_before = grows() ? 1 : before.hosts;
    const double hosts_after = grows() ? 1 : after.hosts;
    return twin::break_even(cost * hosts_before, before.time / iterations * hosts_before,
                            after.time / iterations * hosts_after);
  }
};

std::vector<Transition> transitions_of(const Passage& passage) {
  std::vector<Transition> transitions;
  for (std::size_t i = 0; i < passage.resizes.size(); ++i) {
    const Transition transition{passage.stages[i], passage.resizes[i], passage.stages[i + 1]};
    if (transition.before.ranks != transition.after.ranks) transitions.push_back(transition);
  }
  return transitions;
}

std::vector<results::PhaseRow> timeline_of(const Passage& passage) {
  std::vector<results::PhaseRow> phases;
  const auto add = [&](const char* phase, double duration, const Stage* occupied,
                       double cell_time = 0) {
    const double start = phases.empty() ? 0 : phases.back().start + phases.back().duration;
    phases.push_back({phase, start, duration, occupied->ranks, occupied->hosts, cell_time});
  };
  const Stage* before = &passage.stages.front();
  for (std::size_t i = 0; i < passage.stages.size(); ++i) {
    const Stage* stage = &passage.stages[i];
    if (stage->ranks > before->ranks) {
      add("scale_out", passage.resizes[i - 1].time, stage);
      add("redistribute", passage.resizes[i - 1].redistribution_time, stage);
    } else if (stage->ranks < before->ranks) {
      add("redistribute", passage.resizes[i - 1].redistribution_time, before);
      add("scale_in", passage.resizes[i - 1].time, before);
    }
    add("iterate", stage->time, stage, stage->cell_time);
    before = stage;
  }
  return phases;
}

double node_seconds(const Passage& passage) {
  double sum = 0;
  for (const results::PhaseRow& phase : timeline_of(passage)) sum += phase.duration * phase.hosts;
  return sum;
}

std::string schedule_name(const std::vector<Stage>& stages) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> sizes;
  for (std::size_t i = 0; i < std::min(stages.size(), most_named); ++i) {
    sizes.push_back(std::to_string(stages[i].ranks));
  }
  const std::size_t more = stages.size() - sizes.size();
  return join(sizes, " to ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

results::ResizeRow row_of(const Transition& step, int iterations, const std::string& source,
                          Bytes data) {
  const Resize& resize = step.resize;
  return {.from = step.before.ranks,
          .to = step.after.ranks,
          .bytes = data,
          .moved_bytes = static_cast<double>(resize.moved_bytes),
          .resize_time = resize.time,
          .spawn_time = resize.spawn_time,
          .merge_time = step.grows() ? resize.time - resize.spawn_time : 0,
          .redistribution_time = resize.redistribution_time,
          .iteration_before = step.before.time / iterations,
          .iteration_after = step.after.time / iterations,
          .break_even = step.break_even(iterations).value_or(-1),
          .source = source,
          .saves = step.grows() ? "time" : "node-seconds",
          .new_hosts = join(resize.new_hosts, " "),
          .freed_hosts = join(resize.freed_hosts, " ")};
}

results::Note never_pays(const Transition& step) {
  return {.kernel = kernel_name::elastic,
          .text = step.grows()
                      ? fmt::format("Growing from {} ranks never pays: an iteration is no faster.",
                                    step.name())
                      : fmt::format("Shrinking from {} ranks never pays: {}.", step.name(),
                                    step.resize.freed_hosts.empty()
                                        ? "it frees no host"
                                        : "an iteration takes no fewer node-seconds")};
}

using ElasticSamples = std::map<results::Key, stats::Histogram>;

void add_samples(ElasticSamples& samples, const Passage& passage, int iterations,
                 results::Key key) {
  const auto add = [&](const char* metric, double value) {
    key.metric = metric;
    samples[key].add(std::max(value, 0.0));
  };
  add("total_time", total_time(passage));
  add("node_seconds", node_seconds(passage));
  key.level.clear();
  for (const Stage& stage : passage.stages) {
    key.ranks = stage.ranks;
    add("iteration_time", stage.time / iterations);
  }
  for (const Transition& step : transitions_of(passage)) {
    key.level = step.name();
    key.ranks = step.after.ranks;
    add(step.grows() ? metric::scale_out_time : "scale_in_time", step.resize.time);
    add(metric::redistribution_time, step.resize.redistribution_time);
    if (step.grows()) {
      add(metric::spawn_time, step.resize.spawn_time);
      add(metric::merge_time, step.resize.time - step.resize.spawn_time);
    }
  }
}

}  // namespace

double total_time(const Passage& passage) {
  double sum = 0;
  for (const results::PhaseRow& phase : timeline_of(passage)) sum += phase.duration;
  return sum;
}

results::Result elastic_findings(const std::vector<Passage>& passages, const Passage& unresized,
                                 int iterations, const std::string& source, Bytes data) {
  std::vector<Passage> by_time = passages;
  std::ranges::sort(by_time, {}, total_time);
  const Passage& typical = by_time[by_time.size() / 2];

  const results::Key whole{.kernel = kernel_name::elastic,
                           .variant = source,
                           .level = schedule_name(typical.stages),
                           .ranks = std::ranges::max(typical.stages, {}, &Stage::ranks).ranks,
                           .bytes = data,
                           .metric = "unresized_time"};
  ElasticSamples samples;
  samples[whole].add(total_time(unresized));
  for (const Passage& passage : passages) add_samples(samples, passage, iterations, whole);

  results::Result findings;
  std::vector<results::ResizeRow> resizes;
  for (const Transition& step : transitions_of(typical)) {
    resizes.push_back(row_of(step, iterations, source, data));
    if (const auto paid_after = step.break_even(iterations)) {
      samples[{kernel_name::elastic, source, step.name(), step.after.ranks, data,
               metric::break_even}]
          .add(*paid_after);
    } else {
      findings.add_note(never_pays(step));
    }
  }
  for (const auto& [key, histogram] : samples) {
    findings.series.push_back({key, key.metric == metric::break_even ? "1" : "s", {histogram}});
  }
  findings.tables.push_back(table_of(timeline_of(typical)));
  if (!resizes.empty()) findings.tables.push_back(table_of(resizes));
  return findings;
}

}  // namespace mpitwin::kernels::elastic
