#include "mpitwin/kernels/collective/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/plan/playback/playback.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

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
          {.name = "binomial_broadcast", .spelling = &spelled::binomial_broadcast},
          {.name = "binary_broadcast", .spelling = &spelled::binary_broadcast},
          {.name = "linear_alltoall", .all_pairs = true, .spelling = &spelled::linear_alltoall},
          {.name = "dissemination", .spelling = &spelled::dissemination},
          {.name = "ring", .spelling = &spelled::ring}};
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
      cases.push_back({pattern, bytes,
                       pattern.spelling != nullptr
                           ? pattern.spelling->contents(0, ranks, bytes).buffer
                           : blocks * bytes});
    }
  }
  return cases;
}

/// What can be asked of `library`, which is empty if that is not known yet or is simulated.
std::string algorithms_known(const std::string& pattern, const std::string& library) {
  std::vector<std::string> names{"default"};
  if (const auto collective = twin::collective_named(pattern)) {
    for (const twin::Algorithm algorithm : algorithms_of(*collective)) {
      if (library.empty() ||
          offer_for(twin::library_family(library), *collective, {algorithm}) != nullptr)
        names.push_back(twin::word_for({algorithm}));
    }
  }
  return fmt::format("{} has {}", pattern, join(names, ", "));
}

/// Each of `cases` once for each named algorithm that its pattern has.
std::vector<Case> with_algorithms(scenario::Keys& keys, const std::vector<Case>& cases,
                                  const Job& job) {
  const std::string library = job.is_simulated ? "" : job.library;
  std::vector<Case> all;
  std::set<std::string> seen;
  for (const std::string& name : keys.texts("algorithm", {"default"})) {
    const bool is_default = lower_case(name) == "default";
    if (!seen.insert(is_default ? "default" : name).second) continue;
    if (!is_default && !library.empty() && !twin::is_mpich_itself(library) &&
        twin::library_family(library) != twin::open_mpi)
      keys.refuse("algorithm", "can be forced in Open MPI and MPICH, not in " + library);
    const std::size_t before = all.size();
    std::set<std::string> known;
    for (Case which : cases) {
      const auto collective = twin::collective_named(which.pattern.name);
      const auto named = collective ? algorithm_named(library, *collective, name) : std::nullopt;
      if (!is_default) which.algorithm = name;
      if (is_default || (named && (library.empty() || named->offer != nullptr))) {
        all.push_back(std::move(which));
      } else if (collective) {
        known.insert(algorithms_known(which.pattern.name, library));
      }
    }
    if (all.size() > before) continue;
    keys.refuse("algorithm",
                fmt::format("names '{}', which none of the patterns has{}{}{}", name,
                            library.empty() ? "" : " in " + library.substr(0, library.find(',')),
                            known.empty() ? "" : ": ", join({known.begin(), known.end()}, "; ")));
  }
  return all;
}

std::vector<Work> work_of(const Study& study, int ranks) {
  return transformed(study.cases, [&](const Case& which) {
    const bool visits_all = which.pattern.all_pairs || which.pattern.blocks_a_rank > 0;
    const double steps = visits_all ? ranks : std::log2(2.0 * ranks);
    return from_common_start(steps, steps * static_cast<double>(which.bytes), which.repetitions);
  });
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  Study study{with_algorithms(keys, read_cases(keys, job.ranks()), job),
              keys.choice("loop", "common_start", {"common_start", "osu", "imb"})};
  if (study.loop == "common_start") study.loop.clear();
  const Repetitions repetitions = read_repetitions(keys);
  const Method method(keys, job);
  study.most_messages =
      keys.integer("max_messages", plan::playback::usual_most_messages, 1, 1'000'000'000);
  if (job.is_simulated) count_messages(study, job, method.plays());
  double in_all = 0;
  for (Case& which : study.cases) {
    which.repetitions = method.afford(repetitions, which.messages);
    in_all += method.messages_in(which.repetitions, which.messages);
  }
  Random(job.seed).shuffle(study.cases);
  const bool all_pairs = std::ranges::any_of(study.cases, &Pattern::all_pairs, &Case::pattern);
  Prepared prepared{study, std::ranges::max(study.cases, {}, &Case::buffer).buffer,
                    all_pairs ? job.ranks() : 1, work_of(study, job.ranks()), in_all};
  if (method.plays()) {
    prepared.playing = cost_of_playing(job.ranks(), in_all,
                                       std::ranges::max(study.cases, {}, &Case::messages).messages);
  }
  return prepared;
}

std::optional<Imitation> imitate(const results::Key& key) {
  const std::string pattern = key.variant.substr(0, key.variant.find('+'));
  const bool is_forced = pattern != key.variant;
  if (!results::is_collective(key) || (is_forced && !twin::call_named("", key.variant)) ||
      std::ranges::count(all_patterns(), pattern, &Pattern::name) == 0 ||
      (key.metric != metric::completion_time && key.metric != metric::mean_rank_time))
    return std::nullopt;
  const bool is_quadratic = pattern.ends_with("alltoall") || pattern == "ring";
  return Imitation{"patterns", pattern,
                   is_quadratic ? Imitation::Traffic::all_pairs : Imitation::Traffic::tree,
                   is_forced ? key.variant.substr(pattern.size() + 1) : ""};
}

}  // namespace

Kernel describe() {
  return {.name = kernel_name::collective,
          .summary = "How long the library's collectives and spelled-out patterns take",
          .metrics = {metric::completion_time, metric::mean_rank_time},
          .prepare = prepare,
          .imitate = imitate,
          .play = playbill_of};
}

}  // namespace mpitwin::kernels::collective
