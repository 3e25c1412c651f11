#include "mpitwin/analysis/trust/expected_error.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mpitwin/base/text.hpp"
#include "mpitwin/plan/collectives/forecast.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::trust {
namespace {

/// What a doubling beyond the measured sizes or hosts adds to the error of plain messages.
constexpr double drift_of_messages = 0.03;

double doublings_beyond(double asked, double least, double most) {
  asked = std::max(asked, 1.0);
  return std::max(
      {std::log2(asked / std::max(most, 1.0)), std::log2(std::max(least, 1.0) / asked), 0.0});
}

/// Its errors are standard deviations of a time's logarithm.
class ErrorModel {
 public:
  ErrorModel(const twin::Twin& twin, plan::collectives::Forecaster& job) : twin_(twin), job_(job) {}

  double of(const results::Series& series) {
    const results::Key& key = series.key;
    const auto call =
        series.algorithm.empty() ? std::nullopt : twin::call_named(twin_.library, key.variant);
    if (!call) return of_messages(key);
    if (const auto* const learnt = learnt_of(twin_, *call)) return of_learnt(*learnt, key.bytes);
    return std::hypot(of_messages(key), call->forced ? std::numbers::ln2
                                                     : of_assumptions(call->collective, key.bytes));
  }

  double in_contest(twin::Collective collective, Bytes bytes,
                    const twin::Decision& decision) const {
    const twin::LearntCollective* learnt = learnt_of(twin_, {collective, decision.choice});
    if (learnt == nullptr &&
        decision.choice == decide(twin_, collective, job_.demand(bytes)).choice)
      learnt = learnt_of(twin_, {collective});
    if (learnt != nullptr) return of_learnt(*learnt, bytes);
    // A plan of measured messages misses by about this. What was found of other algorithms may or
    // may not hold for it.
    constexpr double of_a_plan = 0.06;
    const bool shares_hosts = job_.demand(bytes).ranks_per_node > 1;
    const double borrowed = std::hypot(shares_hosts ? std::log(decision.correction.within) : 0,
                                       std::log(decision.correction.between)) /
                            2;
    return std::hypot(twin_.levels.empty() ? 2 * of_a_plan : of_messages({.bytes = bytes}),
                      of_a_plan, borrowed);
  }

 private:
  /// How ranks that wait for each other meet the noise is no better known than the noise is wide.
  double of_messages(const results::Key& key) const {
    const auto bytes = static_cast<double>(key.bytes);
    const double sizes = doublings_beyond(bytes, 0, static_cast<double>(twin_.largest_size));
    if (results::is_of_a_lone_pair(key))
      return std::hypot(twin_.error.value_or(0), drift_of_messages * sizes);
    const twin::Level& level = twin_.levels.front();
    const double noise =
        std::log(level.noise_ratio(bytes, 0.9) / std::max(level.noise_ratio(bytes, 0.1), 0.1)) / 2 /
        four_in_five;
    const double hosts = doublings_beyond(job_.nodes(), 0, twin_.most_hosts);
    return std::hypot(twin_.error.value_or(0), noise, drift_of_messages * (1 + sizes + hosts));
  }

  double of_learnt(const twin::LearntCollective& learnt, Bytes bytes) const {
    const twin::Demand demand = job_.demand(bytes);
    const twin::LearntCollective::Row row = learnt.row_for(demand);
    const double jobs = doublings_beyond(job_.nodes(), 0, learnt.most_nodes) +
                        doublings_beyond(demand.ranks_per_node, learnt.most_ranks_per_node,
                                         learnt.most_ranks_per_node);
    const double sizes = doublings_beyond(static_cast<double>(demand.size(learnt.measure)),
                                          learnt.rows.front().size, learnt.rows.back().size);
    return std::hypot(row.error, row.drift * jobs, drift_of_messages * sizes);
  }

  /// With nothing measured, every library's default fits alike, and a correction by a factor of two
  /// is as ordinary as calibration takes it to be.
  double of_assumptions(twin::Collective collective, Bytes bytes) {
    const twin::Decision taken = decide(twin_, collective, job_.demand(bytes));
    std::optional<double> time;
    const auto departure = [&](const twin::Decision& other) {
      if (other.choice == taken.choice && other.correction == taken.correction) return 0.0;
      if (!time) time = job_.time(collective, bytes, taken, false).slowest;
      return *time > 0 ? std::log(job_.time(collective, bytes, other, false).slowest / *time) : 0;
    };
    const auto by_library = [&](const char* library) {
      return departure({choose(twin::default_rules(library), collective, job_.demand(bytes))});
    };
    return std::hypot(by_library("Open MPI") / 2, by_library("MPICH") / 2, std::numbers::ln2);
  }

  const twin::Twin& twin_;
  plan::collectives::Forecaster& job_;
};

bool has_a_figure(const results::Series& series) {
  constexpr std::array times{metric::one_way_time, metric::completion_time, metric::mean_rank_time};
  if (!series.grounds || !metric::is_among(series.key.metric, times)) return false;
  const auto is_weighed = [&series](std::string_view reason) {
    return !series.algorithm.empty() && results::is_collective(series.key) &&
           (trim(reason) == "algorithm" || trim(reason) == twin::Level::on_node);
  };
  return series.grounds->basis != results::Basis::assumed ||
         std::ranges::all_of(split(series.grounds->reason, ','), is_weighed);
}

}  // namespace

double deviation_in_contest(const twin::Twin& twin, plan::collectives::Forecaster& job,
                            twin::Collective collective, Bytes bytes,
                            const twin::Decision& decision) {
  return ErrorModel(twin, job).in_contest(collective, bytes, decision);
}

void set_expected_errors(results::Result& launch, const twin::Twin& twin,
                         const topology::Topology& platform,
                         const std::vector<std::string>& rank_hosts) {
  if (!twin.error || twin.levels.empty()) return;
  plan::collectives::Forecaster job(twin, platform,
                                    transformed(rank_hosts, [&platform](const std::string& name) {
                                      return platform.host_named(name);
                                    }));
  ErrorModel errors(twin, job);
  for (results::Series& series : launch.series) {
    if (series.grounds && has_a_figure(series))
      series.grounds->expected_error = std::expm1(four_in_five * errors.of(series));
  }
}

}  // namespace mpitwin::trust
