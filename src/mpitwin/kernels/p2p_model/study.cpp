#include "mpitwin/kernels/p2p_model/study.hpp"

#include <algorithm>

#include "mpitwin/analysis/p2p_models/point_to_point.hpp"
#include "mpitwin/base/limits.hpp"

namespace mpitwin::kernels::p2p_model {
namespace {

std::vector<Work> work_of(const Study& study) {
  const int classes = count_of(study.choice.classes);
  const bool has_costs = std::ranges::any_of(study.models, p2p_models::needs_message_costs);
  const int metrics = has_costs ? count_of(p2p_metrics) : 1;
  std::vector<Work> work = transformed(study.sizes, [&](Bytes bytes) {
    return round_trips(classes * metrics, bytes, study.repetitions);
  });
  work.push_back(
      round_trips(classes * study.refine, study.sizes[study.sizes.size() / 2], study.repetitions));
  work.push_back(
      round_trips(count_of(study.choice.pairs) - classes, study.sizes.back(), study.repetitions));
  return work;
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  if (job.ranks() < 2) keys.refuse("name", "needs two ranks, and this job has one");
  Study study{
      .sizes = keys.sizes("sizes", {8, 128, KiB, 4 * KiB, 16 * KiB, 64 * KiB, 256 * KiB, MiB},
                          limits::message_bytes),
      .models = keys.choices("models", {"hockney", "piecewise"}, p2p_models::model_names()),
      .repetitions = read_repetitions(keys),
      .refine = keys.integer("refine", 16, 0, 1000),
      .alike_within = keys.number("alike_within", 0.1, 0, 1000),
      .job = plan::map_hosts(job.hosts, job.platform ? &*job.platform : nullptr)};
  std::ranges::sort(study.sizes);

  std::vector<topology::HostId> host_of_rank;
  host_of_rank.reserve(job.host_of_rank.size());
  for (const int host : job.host_of_rank) host_of_rank.push_back(study.job.hosts[at(host)]);
  study.choice = plan::choose_pairs(study.job.platform, host_of_rank,
                                    keys.integer("spot_checks", 3, 0, 1000), job.seed);
  if (keys.flag("parallel", false)) {
    study.rounds =
        plan::rounds_without_sharing(study.job.platform, host_of_rank, study.choice.pairs);
  } else {
    for (int position = 0; position < count_of(study.choice.pairs); ++position)
      study.rounds.push_back({position});
  }
  for (int round = 0; round < count_of(study.rounds); ++round) {
    for (const int position : study.rounds[at(round)])
      study.duties[study.pair(position).rank_a][round] =
          study.duties[study.pair(position).rank_b][round] = position;
    study.duties[0].emplace(round, topology::none);
  }
  return {study, 2 * study.sizes.back(), 1, work_of(study)};
}

}  // namespace

Kernel describe() {
  return {.name = kernel_name::p2p_model,
          .summary = "Fits a point-to-point model to each level of the hierarchy, from a few pairs",
          .metrics = {p2p_metrics.begin(), p2p_metrics.end()},
          .prepare = prepare};
}

}  // namespace mpitwin::kernels::p2p_model
