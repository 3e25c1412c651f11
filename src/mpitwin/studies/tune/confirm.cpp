#include "mpitwin/studies/tune/confirm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "mpitwin/backends/launch/launch.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/tuning_rows.hpp"
#include "mpitwin/studies/tune/choice.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::tune {
namespace {

/// Keeps a scenario below `limits::scenario_bytes`.
constexpr int most_trials_in_a_launch = 150;

scenario::Scenario job_on(const Cluster& cluster, const Request& request, int ranks) {
  scenario::Scenario job = request.job;
  job.ranks = ranks;
  job.kernels.clear();
  if (!cluster.platform.empty()) job.platform = cluster.platform;
  return job;
}

/// Empty for the default. Whether leaders run it is for the library to decide.
std::string forced_name(const Trial& trial) {
  if (trial.candidate == &trial.cell->usual) return {};
  twin::Choice choice = trial.candidate->choice;
  choice.through_leaders = false;
  return twin::word_for(choice);
}

scenario::KernelRequest kernel_for(std::span<const Trial> of_a_cell, int fewest_samples) {
  const Cell& cell = *of_a_cell.front().cell;
  scenario::KernelRequest kernel{kernel_name::collective};
  kernel.settings.set("patterns", std::string(name_of(cell.collective)));
  kernel.settings.set("sizes", static_cast<std::int64_t>(cell.bytes));
  kernel.settings.set_list("algorithm", transformed(of_a_cell, [](const Trial& trial) {
                             const std::string name = forced_name(trial);
                             return scenario::Scalar(name.empty() ? "default" : name);
                           }));
  kernel.settings.set("repetitions",
                      std::int64_t{samples_for(cell.usual.predicted, fewest_samples)});
  kernel.settings.set("warm_up", std::int64_t{0});
  return kernel;
}

/// Each has one number of ranks, and all the trials of its cells.
std::vector<std::span<const Trial>> as_launches(std::vector<Trial>& trials) {
  std::ranges::stable_sort(trials, {}, &Trial::cell);
  int count = 0;
  return runs_of(std::span<const Trial>(trials), [&count](const Trial& a, const Trial& b) {
    const bool goes_on =
        a.cell->ranks == b.cell->ranks && (++count < most_trials_in_a_launch || a.cell == b.cell);
    if (!goes_on) count = 0;
    return goes_on;
  });
}

void take_times(std::span<const Trial> trials, const results::Result& launch) {
  for (const Trial& trial : trials) {
    const Cell& cell = *trial.cell;
    const results::Series* const series = launch.find(
        {kernel_name::collective,
         results::with_condition(std::string(name_of(cell.collective)), forced_name(trial)), "",
         cell.ranks, cell.bytes, metric::completion_time});
    if (series == nullptr) continue;
    const stats::Histogram samples = series->merged();
    const double median = std::max(samples.median(), 1e-9);
    trial.candidate->measured = {median,
                                 (samples.quantile(0.75) - samples.quantile(0.25)) / median};
  }
}

void run_trials(std::span<const Trial> trials, const Cluster& cluster, const Request& request,
                const std::string& library, results::Result& findings) {
  scenario::Scenario job = job_on(cluster, request, trials.front().cell->ranks);
  for (const auto of_a_cell :
       runs_of(trials, [](const Trial&a, const Trial&b) { return a.cell == b.cell; }))
    job.kernels.push_back(kernel_for(of_a_cell, request.repetitions));
  const results::Result launch = launch::run(job, cluster.options);
  const std::string& found = launch.provenance.mpi_library;
  if (!found.empty() && twin::library_family(found) != twin::library_family(library)) {
    throw InputError(fmt::format("the rules are for {}, but the cluster runs {}; see --library",
                                 twin::library_family(library), found));
  }
  if (!launch.is_complete()) throw RunError("the confirmation failed: " + launch.failure);
  take_times(trials, launch);

  findings.provenance.mpi_library = found;
  for (const results::Note& note : launch.notes) {
    if (note.kind == results::Note::Kind::warning) findings.add_note(note);
  }
  const std::set hosts(launch.provenance.hosts.begin(), launch.provenance.hosts.end());
  if (const int planned = (job.ranks - 1) / job.ranks_per_host + 1;
      count_of(hosts) != planned && job.hosts.empty()) {
    findings.add_note({results::Note::Kind::warning, results::tuning_kernel,
                       fmt::format("{} ranks were timed on {} and not {} hosts; see --hostfile",
                                   job.ranks, hosts.size(), planned)});
  }
}

/// The predictions are scaled by how the timed ones came out, and each launch starts as slowly.
double full_search_time(std::span<Cell> cells, const std::vector<Trial>& timed, int launches,
                        double took, int fewest_samples) {
  double measuring = 0;
  for (const auto [cell, candidate] : timed) {
    measuring += cost_of_series(candidate->measured.value_or(Timing{}).median,
                                samples_for(cell->usual.predicted, fewest_samples));
  }
  measuring = std::min(measuring, took);
  std::vector<Trial> all = all_trials(cells);
  return predicted_cost(all, fewest_samples) * measuring / predicted_cost(timed, fewest_samples) +
         (took - measuring) / launches * count_of(as_launches(all));
}

}  // namespace

void require_room(const Cluster& cluster, const Request& request, int ranks) {
  launch::plan_job(job_on(cluster, request, ranks), cluster.options);
}

void confirm(std::span<Cell> cells, const Cluster& cluster, const Request& request,
             const std::string& library, results::Result& findings) {
  std::vector<Trial> trials = cluster.full_search
                                  ? all_trials(cells)
                                  : close_calls(cells, request.budget, request.repetitions);
  const auto launches = as_launches(trials);
  const auto began = std::chrono::steady_clock::now();
  for (const auto launch : launches) run_trials(launch, cluster, request, library, findings);
  const double took =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  choose_by_measurement(cells);

  std::string text = "Nothing was close enough to be timed on the cluster.";
  if (!trials.empty()) {
    text = fmt::format("Cluster time: {:.1f} s for {} series, with their payloads checked.", took,
                       trials.size());
  }
  if (!trials.empty() && !cluster.full_search) {
    text += fmt::format(
        " A full search has {} series, and would take about {:.1f} s.", all_trials(cells).size(),
        full_search_time(cells, trials, count_of(launches), took, request.repetitions));
  }
  findings.add_note({.kernel = results::tuning_kernel, .text = text});
}

}  // namespace mpitwin::tune
