#include "mpitwin/studies/exec/run_error.hpp"

#include <algorithm>
#include <cmath>

#include "mpitwin/analysis/trust/expected_error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/breakdown.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::exec {
namespace {

/// Nothing measures how a program's computation differs from one run to the next.
constexpr double error_of_computation = 0.1;

std::optional<twin::Collective> collective_of(const std::string& call) {
  std::string name = lower_case(call.substr(call.find('_') + 1));
  if (name.starts_with('i')) name.erase(0, 1);
  if (name.ends_with('v') || name.ends_with('w')) name.pop_back();
  if (name.ends_with("_block")) name.resize(name.rfind('_'));
  return twin::collective_named(name == "bcast"    ? "broadcast"
                                : name == "exscan" ? "exclusive_scan"
                                                   : name);
}

/// The series that a kernel would have for this call.
results::Series series_like(const results::CallTimeRow& call, const results::Series& run) {
  results::Series series{.key = {kernel_name::collective, "", "", run.key.ranks, call.largest,
                                 metric::completion_time},
                         .grounds = run.grounds};
  const std::optional<twin::Collective> collective = collective_of(call.call);
  if (collective && !run.algorithm.empty()) {
    series.key.variant = twin::name_of(*collective);
    series.algorithm = run.algorithm;
  } else if (run.grounds->reason == "algorithm") {
    series.grounds = {results::Basis::interpolated};
  }
  return series;
}

}  // namespace

void set_expected_error(results::Result& result, const launch::Job& job) {
  results::Series& run = result.series.front();
  const std::vector<results::CausesRow> causes = results::rows_of<results::CausesRow>(result);
  if (!run.grounds || causes.empty() || causes.front().seconds <= 0) return;
  const std::optional<twin::Twin> twin = twin::read_twin(*job.platform, job.platform_file);
  if (!twin || !twin->error) return;

  std::vector<results::CallTimeRow> calls = results::rows_of<results::CallTimeRow>(result);
  double transfer = 0;
  for (const results::CallTimeRow& call : calls) transfer += call.transfer;
  std::erase_if(calls, [transfer](const auto& call) { return call.transfer <= transfer / 100; });
  results::Result parts{
      .series = transformed(calls, [&run](const auto& call) { return series_like(call, run); })};
  trust::set_expected_errors(parts, *twin, *job.platform, job.hosts);

  double of_network = 0;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (!parts.series[i].grounds->expected_error) return;
    of_network += calls[i].transfer / transfer * *parts.series[i].grounds->expected_error;
  }
  const double computing = causes.front().on_ideal_network() / causes.front().seconds;
  run.grounds->expected_error =
      std::hypot(computing * error_of_computation, (1 - computing) * of_network);
}

}  // namespace mpitwin::exec
