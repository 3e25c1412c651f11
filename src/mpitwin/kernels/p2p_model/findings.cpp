#include "mpitwin/kernels/p2p_model/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::kernels::p2p_model {
namespace {

/// How one pair's one-way times differ from another's, at the size where they do most.
struct PairContrast {
  double deviation = 0;
  Bytes bytes = 0;
  /// Their medians' intervals, of about 99%, are apart.
  bool is_significant = false;
};

PairContrast contrast_of(const PairSamples& pair, const PairSamples& reference) {
  const auto bound = [](const stats::Histogram& times, double side) {
    return times.quantile(
        std::clamp(0.5 + side * 1.3 / std::sqrt(static_cast<double>(times.count())), 0.0, 1.0));
  };
  PairContrast most;
  for (const auto& [bytes, times] : pair.at(metric::one_way_time)) {
    const auto other = reference.at(metric::one_way_time).find(bytes);
    if (other == reference.at(metric::one_way_time).end() || other->second.median() <= 0) continue;
    const PairContrast here{
        times.median() / other->second.median() - 1, bytes,
        bound(times, -1) > bound(other->second, 1) || bound(times, 1) < bound(other->second, -1)};
    if (std::pair(here.is_significant, std::abs(here.deviation)) >
        std::pair(most.is_significant, std::abs(most.deviation)))
      most = here;
  }
  return most;
}

class Conclusions {
 public:
  Conclusions(const harness::Context& context, const Study& study,
              const std::vector<PairSamples>& samples)
      : context_(context), study_(study), samples_(samples) {}

  void record_pairs() const {
    std::vector<results::PairRow> rows;
    for (int position = 0; position < count_of(samples_); ++position) {
      const plan::ChosenPair& pair = study_.pair(position);
      rows.push_back({study_.class_of(position).level, study_.class_of(position).variant,
                      host_of(pair.rank_a), host_of(pair.rank_b),
                      pair.is_spot_check ? "spot_check" : "representative", pair.rank_a,
                      pair.rank_b, contrast(position, pair.pair_class).deviation});
    }
    context_.record(table_of(std::move(rows)));
  }

  void record_hierarchy() const {
    const topology::Topology& platform = study_.job.platform;
    std::vector<results::HierarchyRow> rows;
    const auto add = [&](const std::string& name, topology::SwitchId parent, const char* kind) {
      rows.push_back({name, parent == topology::none ? "" : platform.switch_at(parent).name, kind});
    };
    for (const topology::Switch& each : platform.switches()) add(each.name, each.parent, "switch");
    for (const topology::Host& host : platform.hosts()) add(host.name, host.parent, "host");
    context_.record(table_of(std::move(rows)));
  }

  /// One warning a level, about its least alike pair. Routes of one length that the topology
  /// already gives different links have models of their own, which the warning says.
  void warn_of_unlike_pairs() const {
    std::map<std::pair<std::string, int>, int> first_of_length;
    std::map<std::pair<std::string, bool>, std::pair<double, std::string>> worst;
    for (int position = 0; position < count_of(samples_); ++position) {
      const plan::PairClass& kind = study_.class_of(position);
      const bool is_check = study_.pair(position).is_spot_check;
      const int reference =
          is_check ? study_.pair(position).pair_class
                   : first_of_length.emplace(std::pair(kind.level, kind.kind.links), position)
                         .first->second;
      const PairContrast found = contrast(position, reference);
      const double size = std::abs(found.deviation);
      if (!found.is_significant || size <= study_.alike_within) continue;
      auto& entry = worst[{kind.level, is_check}];
      entry =
          std::max(entry, {size, fmt::format("{} takes {:.0f}% {} than {} at {}", name_of(position),
                                             100 * size, found.deviation > 0 ? "longer" : "less",
                                             name_of(reference), format_bytes(found.bytes))});
    }
    for (const auto& [level, entry] : worst) {
      context_.note(
          level.second ? results::Note::Kind::warning : results::Note::Kind::remark,
          fmt::format("the pairs of '{}' are not alike: {}. {}", level.first, entry.second,
                      level.second
                          ? "One model stands for both; the kernel pair_latency and `mpitwin "
                            "diagnose` find the cause"
                          : "The topology gives them different links, and each has its own model"));
    }
  }

  void note_coverage() const {
    const std::size_t hosts = std::set(study_.job.hosts.begin(), study_.job.hosts.end()).size();
    const std::vector<std::string>& unlisted = study_.job.unlisted;
    const auto on_node =
        std::ranges::count_if(study_.choice.pairs, [this](const plan::ChosenPair& pair) {
          return host_of(pair.rank_a) == host_of(pair.rank_b);
        });
    if (hosts == 1) return;
    context_.note(
        results::Note::Kind::remark,
        fmt::format("{} of the {} pairs of hosts were measured, in {} rounds",
                    std::ssize(samples_) - on_node, hosts * (hosts - 1) / 2, study_.rounds.size()));
    if (!unlisted.empty()) {
      context_.note(results::Note::Kind::warning,
                    fmt::format("no topology lists {} of the job's hosts ('{}' is one), so they "
                                "count as under one switch",
                                unlisted.size(), unlisted.front()));
    }
    if (study_.choice.tolerance > plan::finest_tolerance) {
      context_.note(
          results::Note::Kind::warning,
          fmt::format(
              "the topology's links are so varied that routes up to {:.0f}% apart share a model",
              100 * study_.choice.tolerance));
    }
  }

 private:
  const std::string& host_of(int rank) const {
    return study_.job.platform.host(study_.job.hosts[at(context_.job.host_of_rank[at(rank)])]).name;
  }
  std::string name_of(int position) const {
    return fmt::format("{} with {}", host_of(study_.pair(position).rank_a),
                       host_of(study_.pair(position).rank_b));
  }
  PairContrast contrast(int position, int reference) const {
    return contrast_of(samples_[at(position)], samples_[at(reference)]);
  }

  const harness::Context& context_;
  const Study& study_;
  const std::vector<PairSamples>& samples_;
};

}  // namespace

p2p_models::RouteModel fit_route(const Study& study, int position, const PairSamples& samples) {
  const auto medians = [&samples](const std::string& metric) {
    std::vector<fitting::Knot> knots;
    if (!samples.contains(metric)) return knots;
    for (const auto& [bytes, times] : samples.at(metric))
      knots.push_back({static_cast<double>(bytes), times.median()});
    return knots;
  };
  const p2p_models::PairCurves curves{medians(metric::one_way_time), medians(metric::send_overhead),
                                      medians(metric::receive_overhead), medians(metric::gap)};
  const plan::PairClass& fitted = study.class_of(position);
  p2p_models::RouteModel route{fitted.level, fitted.variant, fitted.kind, curves.one_way};
  for (const std::string& name : study.models) route.fits.push_back(p2p_models::fit(name, curves));
  return route;
}

void conclude_p2p_study(const harness::Context& context, const Study& study,
                        const std::vector<PairSamples>& samples,
                        std::vector<p2p_models::RouteModel> routes) {
  const Conclusions conclusions(context, study, samples);
  conclusions.record_pairs();
  conclusions.record_hierarchy();
  conclusions.note_coverage();
  conclusions.warn_of_unlike_pairs();
  std::vector<results::FitRow> fits;
  for (const p2p_models::RouteModel& route : routes) {
    for (const p2p_models::Fit& fit : route.fits) {
      fits.push_back({route.level, route.variant, fit.name(), fit.parameters(), fit.median_error,
                      fit.worst_error});
    }
  }
  context.record(table_of(std::move(fits)));

  p2p_models::ClusterModel cluster{
      p2p_models::network_text(study.job.platform), {}, study.choice.tolerance, std::move(routes)};
  for (const topology::HostId host : std::set(study.job.hosts.begin(), study.job.hosts.end()))
    cluster.hosts.push_back(study.job.platform.host(host).name);
  context.record(results::table_of<results::ModelRow>({{p2p_models::to_archive(cluster)}}));
}

}  // namespace mpitwin::kernels::p2p_model
