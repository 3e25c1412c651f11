#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "mpitwin/base/fitting/bends.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/harness/message_costs.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/kernels/p2p_model/findings.hpp"
#include "mpitwin/kernels/p2p_model/study.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::kernels::p2p_model {
namespace {

/// On both ends of a pair, which get the same samples and so choose the same further sizes.
PairSamples measure_chosen_pair(const harness::Context& context, const Study& study, int position) {
  const plan::ChosenPair& chosen = study.pair(position);
  const comm::Team pair(context.comm(), {chosen.rank_a, chosen.rank_b});
  PairSamples samples;
  const auto time = [&](Bytes bytes) {
    const stats::Histogram times(harness::one_way_times(context, pair, bytes, study.repetitions));
    return (samples[metric::one_way_time][bytes] = times).median();
  };

  std::vector<Bytes> sizes = study.sizes;
  if (chosen.is_spot_check && sizes.size() > 2) sizes = {sizes.front(), sizes.back()};
  Random(context.job.seed, at(position)).shuffle(sizes);
  std::map<Bytes, double> medians;
  for (const Bytes bytes : sizes) medians[bytes] = time(bytes);
  if (chosen.is_spot_check) return samples;

  fitting::BendFinder bends(medians, 2 * study.repetitions.rule.precision);
  for (int added = 0; added < study.refine; ++added) {
    if (const auto bytes = bends.next()) bends.add(*bytes, time(*bytes));
  }
  if (std::ranges::none_of(study.models, p2p_models::needs_message_costs)) return samples;
  for (const Bytes bytes : sizes) {
    for (const std::string metric : std::span(p2p_metrics).subspan(1)) {
      samples[metric][bytes] = stats::Histogram(harness::message_cost_samples(
          context, pair, metric, bytes, medians[bytes], study.repetitions));
    }
  }
  return samples;
}

/// For each series: its pair, metric and size, and then a packed histogram after its length.
std::vector<double> pack_pair_samples(int position, const PairSamples& samples) {
  std::vector<double> packed;
  for (const auto& [metric, by_size] : samples) {
    const auto number = std::ranges::find(p2p_metrics, metric) - p2p_metrics.begin();
    for (const auto& [bytes, times] : by_size) {
      const std::vector<double> histogram = times.pack();
      packed.insert(packed.end(),
                    {static_cast<double>(position), static_cast<double>(number),
                     static_cast<double>(bytes), static_cast<double>(histogram.size())});
      packed.insert(packed.end(), histogram.begin(), histogram.end());
    }
  }
  return packed;
}

void unpack_pair_samples(std::span<const double> packed, std::vector<PairSamples>& samples) {
  while (!packed.empty()) {
    const auto field = [packed](std::size_t index) {
      return static_cast<std::size_t>(packed[index]);
    };
    samples[field(0)][p2p_metrics.at(field(1))][field(2)] =
        stats::Histogram::unpack(packed.subspan(4, field(3)));
    packed = packed.subspan(4 + field(3));
  }
}

/// Rank 0 and the round's pairs. The other ranks sleep through it.
comm::Team round_team(const harness::Context& context, const Study& study, int round) {
  std::set<int> ranks{0};
  for (const int position : study.rounds[at(round)])
    ranks.insert({study.pair(position).rank_a, study.pair(position).rank_b});
  return {context.comm(), {ranks.begin(), ranks.end()}};
}

/// One rank's part in the rounds. What it has gathered stays empty except on rank 0.
class Rounds {
 public:
  Rounds(const harness::Context& context, const Study& study)
      : context_(context),
        study_(study),
        samples_(context.world.leads() ? study.choice.pairs.size() : 0),
        routes_(context.world.leads() ? study.choice.classes.size() : 0) {}

  void attend(int round, int position) {
    const comm::Team team = round_team(context_, study_, round);
    context_.phase(fmt::format("round {} of {}, '{}'", round + 1, study_.rounds.size(),
                               study_.class_of(study_.rounds[at(round)].front()).level));
    team.broadcast(std::string());  // the round before is over

    // A pair's first rank fits its models, and sends them to rank 0 with the samples.
    std::vector<double> packed;
    std::string archive;
    if (position != topology::none) {
      const PairSamples mine = measure_chosen_pair(context_, study_, position);
      const bool reports = context_.rank() == study_.pair(position).rank_a;
      if (reports) packed = pack_pair_samples(position, mine);
      if (reports && !study_.pair(position).is_spot_check)
        archive = p2p_models::to_archive({.routes = {fit_route(study_, position, mine)}});
    }
    team.barrier();
    unpack_pair_samples(team.gather(packed), samples_);
    const std::vector<std::string> archives = team.gather_text(archive);
    for (int member = 0; member < count_of(archives); ++member) {
      if (!archives[at(member)].empty())
        keep(study_.duties.at(team.rank_of(member)).at(round), archives[at(member)]);
    }
  }

  void conclude() { conclude_p2p_study(context_, study_, samples_, std::move(routes_)); }

 private:
  void keep(int position, const std::string& archive) {
    context_.note_pair(study_.pair(position).rank_a, study_.pair(position).rank_b);
    const p2p_models::RouteModel& route = routes_[at(position)] =
        p2p_models::from_archive(archive, "").routes.at(0);
    for (const auto& [metric, by_size] : samples_[at(position)]) {
      for (const auto& [bytes, times] : by_size)
        context_.record({.variant = route.variant,
                         .level = route.level,
                         .ranks = 2,
                         .bytes = bytes,
                         .metric = metric},
                        times);
    }
  }

  const harness::Context& context_;
  const Study& study_;
  std::vector<PairSamples> samples_;
  std::vector<p2p_models::RouteModel> routes_;
};

void run_p2p_model(const harness::Context& context, const Study& study) {
  Rounds rounds(context, study);
  if (const auto mine = study.duties.find(context.rank()); mine != study.duties.end()) {
    for (const auto& [round, position] : mine->second) rounds.attend(round, position);
  }
  if (context.world.leads()) rounds.conclude();
  context.world.broadcast(std::string());  // until now, idle ranks send nothing
}

}  // namespace

harness::RankSide rank_side() { return harness::RankSide(run_p2p_model); }

}  // namespace mpitwin::kernels::p2p_model
