#include "mpitwin/kernels/multicast/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/plan/multicast/advisor.hpp"

namespace mpitwin::kernels::multicast {
namespace {

/// `members` is a list of ranks, or one number: that many ranks from the root on.
plan::MulticastGroup read_multicast_group(scenario::Keys& keys, int ranks) {
  std::vector<int> members = keys.integers("members", {ranks}, 0, ranks);
  const bool is_count = members.size() == 1;
  if (!is_count && std::ranges::max(members) == ranks) {
    keys.refuse("members", fmt::format("names rank {0}, but there are only {0} ranks", ranks));
  }
  const int root = keys.integer("root", is_count ? 0 : members.front(), 0, ranks - 1);
  if (is_count) {
    members.resize(at(members.front()));
    for (int i = 0; i < count_of(members); ++i) members[at(i)] = (root + i) % ranks;
  }
  plan::MulticastGroup group(ranks, root, members);
  if (group.destinations() == 0 && keys.has("members")) {
    keys.refuse("members", "must be a count of at least 2, or a list of at least 2 ranks");
  }
  return group;
}

plan::MulticastTuning read_multicast_tuning(scenario::Keys& keys, Bytes largest_size) {
  const plan::MulticastTuning tuning{.chunk = keys.bytes("chunk", 0, limits::message_bytes),
                                     .fan_out = keys.integer("fan_out", 0, 1, limits::ranks)};
  if (tuning.chunk > 0 && largest_size > tuning.chunk * plan::most_multicast_chunks) {
    keys.refuse("chunk", fmt::format("cuts {} into more than {} chunks", format_bytes(largest_size),
                                     plan::most_multicast_chunks));
  }
  return tuning;
}

/// A shaped link saves tokens while it is idle. Unless each repetition finds them all saved again,
/// a small multicast's time depends on the one before it.
double time_to_save_tokens(const plan::MulticastNetwork& network, int root, int farthest) {
  constexpr double deepest_bucket = 32 * KiB;
  std::vector<plan::MulticastNetwork::Lane> route;
  network.append_route(route, root, farthest);
  double slowest = 0;
  for (const auto& lane : route) slowest = std::max(slowest, lane.seconds_per_byte);
  return deepest_bucket * slowest;
}

Study read_study(scenario::Keys& keys, const Job& job) {
  const plan::MulticastNetwork network(job.platform ? &*job.platform : nullptr, job.hosts,
                                       job.host_of_rank,
                                       plan::MulticastTransport::of(job.is_simulated, job.library));
  const plan::MulticastAdvisor advisor(read_multicast_group(keys, job.ranks()), network);
  Study study{.group = advisor.group(),
              .farthest = network.farthest(advisor.group().ranks()),
              .sizes = keys.sizes("sizes", {8, 4 * KiB, 64 * KiB, MiB}, limits::message_bytes)};
  Repetitions repetitions = read_repetitions(keys);
  std::vector<std::string> names = plan::multicast_algorithm_names();
  names.emplace_back("library");
  const std::vector<std::string> variants = keys.choices("algorithms", names, names);
  plan::MulticastTuning tuning = read_multicast_tuning(keys, std::ranges::max(study.sizes));
  const std::int64_t most_messages =
      keys.long_integer("max_messages", 2'000'000, 1, std::numeric_limits<std::int64_t>::max());
  if (study.group.destinations() == 0) {
    study.omissions.emplace_back("a multicast needs at least 2 ranks");
    return study;
  }

  repetitions.rest = time_to_save_tokens(network, study.group.root(), study.farthest);
  for (const Bytes bytes : study.sizes) {
    study.cases.push_back({.kind = Case::Kind::bound, .bytes = bytes});
    for (const std::string& variant : variants) {
      if (variant == "library") {
        study.cases.push_back({Case::Kind::library, variant, bytes});
        continue;
      }
      tuning.algorithm =
          static_cast<plan::MulticastAlgorithm>(std::ranges::find(names, variant) - names.begin());
      const plan::MulticastAdvice advice = advisor.advise(bytes, tuning);
      const plan::MulticastPlan plan(study.group, bytes, advice.shape, network);
      if (plan.messages() > most_messages) {
        study.omissions.push_back(
            fmt::format("{} of {} takes {} messages; raise max_messages to run it", variant,
                        format_bytes(bytes), plan.messages()));
        continue;
      }
      study.cases.push_back({Case::Kind::planned, variant, bytes, plan});
      const plan::MulticastShape& shape = plan.shape();
      study.plans.push_back({variant, plan::name_of(shape.algorithm),
                             variant == "auto" ? advice.reason : "", bytes, shape.chunks,
                             shape.fan_out, plan.messages()});
    }
  }
  for (Case& which : study.cases) which.repetitions = repetitions;
  Random(job.seed).shuffle(study.cases);
  return study;
}

std::vector<Work> work_of(const Study& study) {
  const double steps = std::log2(2.0 * study.group.size());
  return transformed(study.cases, [&](const Case& which) {
    return from_common_start(steps, steps * static_cast<double>(which.bytes), which.repetitions);
  });
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  Study study = read_study(keys, job);
  const Method method(keys, job);
  double in_all = 0;
  double at_once = 0;
  for (Case& which : study.cases) {
    double messages = which.kind == Case::Kind::bound ? 1 : study.group.destinations();
    if (which.plan) messages = static_cast<double>(which.plan->messages());
    // Ranks that send nothing must still be started.
    messages = std::max<double>(messages, study.group.size());
    which.repetitions = method.afford(which.repetitions, messages);
    in_all += method.messages_in(which.repetitions, messages);
    at_once = std::max(at_once, messages);
  }
  Prepared prepared{study, std::ranges::max(study.sizes), 1, work_of(study), in_all};
  if (method.plays()) prepared.playing = cost_of_playing(job.ranks(), in_all, at_once);
  return prepared;
}

}  // namespace

Kernel describe() {
  return {.name = kernel_name::multicast,
          .summary = "Chunked multicast by each algorithm, against MPI_Bcast and the link's bound",
          .metrics = {metric::completion_time, metric::link_bound, metric::bound_ratio},
          .prepare = prepare,
          .play = playbill_of};
}

}  // namespace mpitwin::kernels::multicast
