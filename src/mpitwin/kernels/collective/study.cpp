#include "mpitwin/kernels/collective/study.hpp"

#include <algorithm>
#include <cmath>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"

namespace mpitwin::kernels::collective {
namespace {

std::vector<Pattern> all_patterns() {
  namespace spelled = plan::spelled;
  return {{.name = "broadcast", .own_blocks = 1},
          {.name = "reduce", .own_blocks = 2},
          {.name = "allreduce", .own_blocks = 2},
          {.name = "allgather", .all_pairs = true, .own_blocks = 1, .blocks_a_rank = 1},
          {.name = "alltoall", .all_pairs = true, .blocks_a_rank = 2},
          {.name = "barrier"},
          {.name = "gather", .by_default = false, .own_blocks = 1, .blocks_a_rank = 1},
          {.name = "scatter", .by_default = false, .own_blocks = 1, .blocks_a_rank = 1},
          {.name = "reduce_scatter", .all_pairs = true, .by_default = false, .own_blocks = 2},
          {.name = "binomial_broadcast", .script = spelled::binomial_broadcast},
          {.name = "binary_broadcast", .script = spelled::binary_broadcast},
          {.name = "linear_alltoall", .all_pairs = true, .script = spelled::linear_alltoall},
          {.name = "dissemination", .script = spelled::dissemination},
          {.name = "ring", .script = spelled::ring}};
}

std::vector<Case> read_cases(scenario::Keys& keys, int ranks) {
  const std::vector<Pattern> patterns = all_patterns();
  std::vector<std::string> names;
  std::vector<std::string> usual;
  for (const Pattern& pattern : patterns) {
    names.push_back(pattern.name);
    if (pattern.by_default) usual.push_back(pattern.name);
  }
  const auto sizes = keys.sizes("sizes", {8, KiB, 64 * KiB, MiB}, limits::message_bytes);
  std::vector<Case> cases;
  for (const std::string& name : keys.choices("patterns", usual, names)) {
    const Pattern& pattern = *std::ranges::find(patterns, name, &Pattern::name);
    const Bytes blocks = pattern.own_blocks + pattern.blocks_a_rank * at(ranks);
    for (const Bytes bytes : name == "barrier" ? std::vector<Bytes>{0} : sizes) {
      cases.push_back(
          {pattern, bytes,
           pattern.script != nullptr ? pattern.script(0, ranks, bytes).buffer : blocks * bytes});
    }
  }
  return cases;
}

std::vector<Work> work_of(const Study& study, int ranks) {
  return transformed(study.cases, [&](const Case& which) {
    const bool visits_all = which.pattern.all_pairs || which.pattern.blocks_a_rank > 0;
    const double steps = visits_all ? ranks : std::log2(2.0 * ranks);
    return from_common_start(steps, steps * static_cast<double>(which.bytes), study.repetitions);
  });
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  Study study{read_cases(keys, job.ranks()),
              keys.choice("loop", "common_start", {"common_start", "osu", "imb"}),
              read_repetitions(keys)};
  if (study.loop == "common_start") study.loop.clear();
  Random(job.seed).shuffle(study.cases);
  const bool all_pairs = std::ranges::any_of(study.cases, &Pattern::all_pairs, &Case::pattern);
  return {study, std::ranges::max(study.cases, {}, &Case::buffer).buffer,
          all_pairs ? job.ranks() : 1, work_of(study, job.ranks())};
}

std::optional<Imitation> imitate(const results::Key& key) {
  if (!results::is_collective(key) ||
      std::ranges::count(all_patterns(), key.variant, &Pattern::name) == 0 ||
      (key.metric != metric::completion_time && key.metric != metric::mean_rank_time))
    return std::nullopt;
  const bool is_quadratic = key.variant.ends_with("alltoall") || key.variant == "ring";
  return Imitation{"patterns", key.variant,
                   is_quadratic ? Imitation::Traffic::all_pairs : Imitation::Traffic::tree};
}

}  // namespace

Kernel describe() {
  return {.name = kernel_name::collective,
          .summary = "How long the library's collectives and spelled-out patterns take",
          .metrics = {metric::completion_time, metric::mean_rank_time},
          .prepare = prepare,
          .imitate = imitate};
}

}  // namespace mpitwin::kernels::collective
