#include "mpitwin/analysis/calibrate/collectives/identify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "mpitwin/analysis/calibrate/collectives/explanation.hpp"
#include "mpitwin/analysis/calibrate/curves.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/plan/collectives/forecast.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::calibrate {
namespace {

using plan::collectives::Forecaster;
using twin::Measure;
/// Empty for the library's default.
using Candidate = std::optional<twin::Choice>;

// These are in the units of Explanation::cost.
constexpr double cost_of_a_switch = 12;
constexpr double cost_of_a_departure = 1.5;
/// What an algorithm may cost more at each size, and still fit alike.
constexpr double alike_within = 2;

/// No benchmark repeats better than this.
constexpr double least_error = 0.03;
/// Nor does a twin that was fitted on pairs time the right algorithm better, so a smaller miss
/// speaks for no other.
constexpr double least_telling_miss = 0.05;
/// What a doubling of the job may add to the error where nothing shows it, and at the least.
constexpr double unknown_drift = 0.2;
constexpr double least_drift = 0.03;

/// The jobs that were measured, on the twin's hosts.
class Jobs {
 public:
  explicit Jobs(const Calibration& calibration)
      : twin_(calibration.twin), platform_(calibration.platform) {}

  /// On `names` if the twin has them, and otherwise in blocks. Null if it has too few hosts.
  Forecaster* of(int ranks, int ranks_per_node, std::span<const std::string> names = {}) {
    std::vector<topology::HostId> hosts;
    for (const std::string& name : names)
      hosts.push_back(platform_.find_host(name).value_or(topology::none));
    if (hosts.empty() || std::ranges::count(hosts, topology::none) > 0) {
      hosts.resize(at(ranks));
      for (int rank = 0; rank < ranks; ++rank) hosts[at(rank)] = rank / ranks_per_node;
    }
    if (hosts.back() >= count_of(platform_.hosts())) return nullptr;
    return &jobs_.try_emplace(hosts, twin_, platform_, hosts).first->second;
  }

 private:
  const twin::Twin& twin_;
  const topology::Topology& platform_;
  std::map<std::vector<topology::HostId>, Forecaster> jobs_;
};

struct Call {
  CollectiveTime time;
  Forecaster* job = nullptr;
  /// By candidate.
  std::vector<Observation> observations;

  Bytes size(Measure measure) const { return job->demand(time.bytes()).size(measure); }
};
/// The calls of about one size.
using SizeClass = std::vector<const Call*>;

double root_mean_square(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value * value;
  return values.empty() ? 0 : std::sqrt(sum / count_of(values));
}

/// A single launch shows its noise in how each time departs from the line through its neighbours in
/// size. The median of that is blind to the few steps between algorithms.
std::map<const Forecaster*, double> roughness_by_job(const std::vector<Call>& calls) {
  std::map<const Forecaster*, std::map<double, double>> curves;
  for (const Call& call : calls)
    curves[call.job][static_cast<double>(call.time.bytes())] = call.time.seconds;
  std::map<const Forecaster*, double> roughness;
  for (const auto& [job, times] : curves) {
    constexpr std::size_t enough_sizes = 8;
    const auto knots = transformed(times, [](const auto& entry) {
      return fitting::Knot{entry.first, entry.second};
    });
    roughness[job] = knots.size() < enough_sizes ? 0 : interpolation_error(knots);
  }
  return roughness;
}

/// These would only explain by chance what a likelier algorithm does.
bool is_rarely_chosen(twin::Algorithm algorithm) {
  using enum twin::Algorithm;
  return algorithm == in_order_binary || algorithm == linear_sync || algorithm == double_ring ||
         algorithm == nonoverlapping;
}

/// Of calls that all had their algorithm forced alike, or all left it to the library.
class Identification {
 public:
  Identification(std::vector<Call> calls, const twin::Twin& twin, Jobs& jobs)
      : calls_(std::move(calls)),
        twin_(twin),
        jobs_(jobs),
        collective_(calls_.front().time.collective),
        widest_(*std::ranges::max_element(calls_, {},
                                          [](const Call& call) { return call.time.nodes(); })) {
    for (const Call& call : calls_) fullest_ = std::max(fullest_, call.time.ranks_per_node);
    const Candidate& forced = calls_.front().time.forced;
    candidates_.push_back(forced);
    for (const twin::Algorithm algorithm : twin::algorithms_of(collective_)) {
      if (forced || is_rarely_chosen(algorithm)) continue;
      candidates_.emplace_back(twin::Choice{algorithm});
      if (fullest_ > 1) candidates_.emplace_back(twin::Choice{algorithm, true});
    }
    const auto roughness = roughness_by_job(calls_);
    // With no algorithm to tell from another, each measured time is taken as it is. Their roughness
    // is then the error between them.
    for (Call& call : calls_) {
      const double least =
          forced ? least_error : std::max(roughness.at(call.job), least_telling_miss);
      observe(call, std::max(call.time.spread, least));
      if (forced) least_error_ = std::max(least_error_, roughness.at(call.job));
    }
    // How far the times scatter is known only from a first fit.
    choose_measure();
    const double scatter =
        1.48 * stats::median(transformed(misses(0, classes_.size()),
                                         [](double miss) { return std::abs(miss); }));
    for (Call& call : calls_) {
      for (Observation& seen : call.observations) seen.error = std::max(seen.error, scatter);
    }
    choose_measure();
  }

  twin::LearntCollective learnt() const {
    twin::LearntCollective found{measure_, widest_.time.nodes(), fullest_};
    const std::vector<double> blind = misses_of_the_widest_left_out();
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      std::vector<double> errors =
          misses(i - std::min<std::size_t>(i, 2), std::min(i + 3, classes_.size()));
      for (const Call* call : classes_[i]) errors.push_back(call->time.spread);
      found.rows.push_back({static_cast<double>(size_of(i)), candidates_[path_[i]],
                            refined_correction(i), std::max(root_mean_square(errors), least_error_),
                            std::hypot(blind.empty() ? unknown_drift : root_mean_square(blind),
                                       rival_drift(i), least_drift)});
    }
    return found;
  }

  std::vector<IdentifiedRange> ranges(const twin::LearntCollective& found) const {
    std::vector<IdentifiedRange> all;
    for (std::size_t first = 0, end = 0; first < classes_.size(); first = end) {
      IdentifiedRange range{collective_, measure_, size_of(first), 0, name_of(first, path_[first])};
      range.least = range.most = found.rows[first].correction;
      for (; end < classes_.size() && name_of(end, path_[end]) == range.algorithm; ++end) {
        const auto [within, between] = found.rows[end].correction;
        range.least = {std::min(range.least.within, within),
                       std::min(range.least.between, between)};
        range.most = {std::max(range.most.within, within), std::max(range.most.between, between)};
        range.last = size_of(end);
      }
      std::set<std::string> named{range.algorithm};
      for (std::size_t other = 1; other < candidates_.size(); ++other) {
        double excess = 0;
        for (std::size_t i = first; i < end; ++i)
          excess += explained_[i][other].cost - explained_[i][path_[i]].cost - alike_within;
        if (excess <= 0 && named.insert(name_of(first, other)).second)
          range.alike.push_back(name_of(first, other));
      }
      all.push_back(std::move(range));
    }
    return all;
  }

 private:
  twin::Choice choice_for(const Forecaster& job, Bytes bytes, std::size_t candidate) const {
    const Candidate& own = candidates_[candidate];
    if (own && !calls_.front().time.forced) return job.suited(collective_, bytes, *own);
    return job.suited(collective_, bytes,
                      decide(twin_, collective_, job.demand(bytes), own).choice);
  }

  double forecast(const Call& call, const twin::Decision& decision) const {
    const results::Series& series = *call.time.series;
    const auto times =
        call.job->time(collective_, series.key.bytes, decision, !series.loop.empty());
    return std::max(series.key.metric == metric::mean_rank_time ? times.mean : times.slowest,
                    1e-12);
  }

  /// The part between nodes is what doubling it adds.
  void observe(Call& call, double error) const {
    std::vector<twin::Choice> choices;
    for (std::size_t candidate = 0; candidate < candidates_.size(); ++candidate) {
      const twin::Choice choice = choice_for(*call.job, call.time.bytes(), candidate);
      const auto same = at(static_cast<int>(std::ranges::find(choices, choice) - choices.begin()));
      choices.push_back(choice);
      if (same < candidate) {
        call.observations.push_back(call.observations[same]);
        continue;
      }
      const double whole = forecast(call, {choice});
      const double between = call.job->nodes() == 1
                                 ? 0
                                 : std::clamp(forecast(call, {choice, {1, 2}}) - whole, 0.0, whole);
      call.observations.push_back({call.time.seconds, error, whole - between, between});
    }
  }

  static std::vector<Observation> observations_of(const SizeClass& calls, std::size_t candidate) {
    return transformed(calls,
                       [candidate](const Call* call) { return call->observations[candidate]; });
  }

  /// Returns what the best algorithms cost if the library switches by `measure`.
  double fit(Measure measure) {
    std::map<long, SizeClass> by_doubling;
    for (const Call& call : calls_)
      by_doubling[std::lround(
                      std::log2(static_cast<double>(std::max<Bytes>(call.size(measure), 1))))]
          .push_back(&call);
    measure_ = measure;
    classes_ = transformed(by_doubling, [](const auto& entry) { return entry.second; });
    explained_.assign(classes_.size(), {});
    std::vector<std::vector<double>> costs(classes_.size());
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      for (std::size_t candidate = 0; candidate < candidates_.size(); ++candidate) {
        explained_[i].push_back(explain(observations_of(classes_[i], candidate)));
        costs[i].push_back(explained_[i].back().cost +
                           (candidates_[candidate] ? cost_of_a_departure : 0));
      }
    }
    path_ = cheapest_path(costs, cost_of_a_switch);
    double total = 0;
    for (std::size_t i = 0; i < path_.size(); ++i)
      total += costs[i][path_[i]] + (i > 0 && path_[i] != path_[i - 1] ? cost_of_a_switch : 0);
    return total;
  }

  /// A size that moves with the job must explain clearly more than the message's own.
  void choose_measure() {
    std::pair best{fit(Measure::message), Measure::message};
    for (const Measure other : {Measure::node, Measure::total})
      best = std::min(best, {fit(other) + cost_of_a_switch, other});
    fit(best.second);
  }

  Bytes size_of(std::size_t i) const {
    return std::ranges::min(
        transformed(classes_[i], [this](const Call* call) { return call->size(measure_); }));
  }

  const Call& widest_of(std::size_t i) const {
    return *std::ranges::max(classes_[i], {}, [](const Call* call) { return call->time.ranks(); });
  }

  std::string name_of(std::size_t i, std::size_t candidate) const {
    const Call& call = widest_of(i);
    return describe(choice_for(*call.job, call.time.bytes(), candidate));
  }

  /// Scaled up for the freedom that a correction has taken from them.
  std::vector<double> misses(std::size_t first, std::size_t end) const {
    std::vector<double> all;
    for (std::size_t i = first; i < end; ++i) {
      const twin::Stretch& correction = explained_[i][path_[i]].correction;
      const int count = count_of(classes_[i]);
      const int freedom = correction == twin::Stretch{} ? count : std::max(count - 2, 1);
      for (const Observation& seen : observations_of(classes_[i], path_[i]))
        all.push_back(seen.miss(correction) * std::sqrt(1.0 * count / freedom));
    }
    return all;
  }

  /// For each doubling of the nodes.
  std::vector<double> misses_of_the_widest_left_out() const {
    std::vector<double> all;
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      const Call& widest = widest_of(i);
      SizeClass rest = classes_[i];
      std::erase_if(
          rest, [&widest](const Call* call) { return call->time.nodes() == widest.time.nodes(); });
      const auto next =
          std::ranges::max_element(rest, {}, [](const Call* call) { return call->time.nodes(); });
      if (next == rest.end() || (*next)->time.nodes() == 1) continue;
      all.push_back(
          widest.observations[path_[i]].miss(explain(observations_of(rest, path_[i])).correction) /
          std::max(std::log2(1.0 * widest.time.nodes() / (*next)->time.nodes()), 0.5));
    }
    return all;
  }

  /// The two parts overlap, so their sum was only near the corrected time.
  twin::Stretch refined_correction(std::size_t i) const {
    const twin::Stretch first = explained_[i][path_[i]].correction;
    if (first.within == first.between) return first;
    std::vector<Observation> observations;
    for (const Call* call : classes_[i]) {
      const twin::Choice choice = choice_for(*call->job, call->time.bytes(), path_[i]);
      const double whole = forecast(*call, {choice, first});
      const double more = call->job->nodes() == 1
                              ? whole
                              : forecast(*call, {choice, {first.within, 1.2 * first.between}});
      const double between = std::clamp((more - whole) / 0.2, 0.0, whole);
      Observation& seen = observations.emplace_back(call->observations[path_[i]]);
      seen.within = (whole - between) / first.within;
      seen.between = between / first.between;
    }
    return explain(observations).correction;
  }

  /// How fast the best other algorithm that fits alike parts from the chosen one.
  double rival_drift(std::size_t i) const {
    constexpr int doublings = 2;
    const Call& call = widest_of(i);
    Forecaster* const larger =
        jobs_.of(widest_.time.ranks() << doublings, widest_.time.ranks_per_node);
    if (larger == nullptr) return 0;
    const Bytes bytes = call.size(measure_) / larger->demand(1).size(measure_);
    const twin::Choice chosen = choice_for(*larger, bytes, path_[i]);
    std::size_t rival = path_[i];
    double least = explained_[i][rival].cost + alike_within;
    for (std::size_t other = 0; other < candidates_.size(); ++other) {
      if (explained_[i][other].cost >= least || choice_for(*larger, bytes, other) == chosen)
        continue;
      least = explained_[i][rival = other].cost;
    }
    if (rival == path_[i] || (bytes == 0 && collective_ != twin::Collective::barrier)) return 0;
    const auto time_by = [&](std::size_t candidate) {
      return larger
          ->time(collective_, bytes,
                 {choice_for(*larger, bytes, candidate), explained_[i][candidate].correction},
                 false)
          .slowest;
    };
    return std::abs(std::log(time_by(rival) / time_by(path_[i]))) / 2 /
           doublings;  // either may be right
  }

  std::vector<Call> calls_;
  const twin::Twin& twin_;
  Jobs& jobs_;
  twin::Collective collective_;
  const Call& widest_;
  int fullest_ = 1;
  double least_error_ = least_error;
  std::vector<Candidate> candidates_;

  Measure measure_ = Measure::message;
  std::vector<SizeClass> classes_;
  /// By size class, and then by candidate.
  std::vector<std::vector<Explanation>> explained_;
  std::vector<std::size_t> path_;
};

}  // namespace

void identify_collectives(const std::vector<CollectiveTime>& times, Calibration& calibration) {
  twin::Twin& twin = calibration.twin;
  Jobs jobs(calibration);
  // By the name of the algorithm that was forced; the library's own choice comes first.
  std::map<std::pair<twin::Collective, std::string>, std::vector<Call>> calls;
  for (const CollectiveTime& time : times) {
    if (twin.library.empty()) twin.library = twin::family_named_in(time.series->key.variant);
  }
  for (const CollectiveTime& time : times) {
    Forecaster* const job = jobs.of(time.ranks(), time.ranks_per_node, time.hosts);
    if (job == nullptr) {
      const std::string note = fmt::format(
          "the collectives on {} hosts are left out, since the twin has fewer", time.nodes());
      if (std::ranges::count(calibration.notes, note) == 0) calibration.notes.push_back(note);
      continue;
    }
    calls[{time.collective, time.forced ? word_for(*time.forced) : ""}].push_back({time, job});
    twin.fitted.insert(time.series->key);
    twin.most_ranks = std::max(twin.most_ranks, time.ranks());
    twin.most_hosts = std::max(twin.most_hosts, time.nodes());
    twin.most_ranks_per_host = std::max(twin.most_ranks_per_host, time.ranks_per_node);
  }
  for (auto& [name, own] : calls) {
    const twin::Collective collective = name.first;
    const Candidate forced = own.front().time.forced;
    // Of an algorithm's segments and fan-outs, the first stands for all.
    if (forced && twin.algorithms.contains({collective, forced->algorithm})) continue;
    const Identification identification(std::move(own), twin, jobs);
    const twin::LearntCollective learnt = identification.learnt();
    std::ranges::copy(identification.ranges(learnt), std::back_inserter(calibration.algorithms));
    (forced ? twin.algorithms[{collective, forced->algorithm}] : twin.collectives[collective]) =
        learnt;
  }
}

}  // namespace mpitwin::calibrate
