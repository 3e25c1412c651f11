#include "mpitwin/backends/launch/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mpitwin/backends/launch/growth.hpp"
#include "mpitwin/backends/launch/listener.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/base/memory_limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/kernels/catalogue.hpp"
#include "mpitwin/results/stream.hpp"

namespace mpitwin::launch {
namespace {

/// What is left for the ranks to read once the launcher has done its part.
std::string scenario_argument(scenario::Scenario scenario, const Job& job, Backend backend) {
  scenario.seed = job.seed;
  scenario.ranks = job.ranks;
  scenario.launches = 1;
  scenario.hosts.clear();
  scenario.faults.clear();
  if (backend != Backend::sim) scenario.bind = job.binds;
  if (backend == Backend::sim && job.edited_platform)
    scenario.platform = job.edited_platform->path();
  if (backend != Backend::sim) name_spawn_hosts(scenario, job);
  return std::string(results::stream::inline_scenario) + percent_encode(scenario::pack(scenario));
}

/// What the kernels will find.
kernels::Job as_kernels_see(const Job& job, Backend backend) {
  std::vector<std::string> hosts = job.hosts;
  // Where the launcher chooses, a host for each rank is what suits most kernels.
  while (count_of(hosts) < job.ranks) hosts.push_back(std::to_string(hosts.size()));
  hosts.resize(at(job.ranks));
  kernels::Job foreseen{
      .platform = job.platform, .seed = job.seed, .is_simulated = backend == Backend::sim};
  foreseen.place(hosts);
  return foreseen;
}

/// Refuses bad keys now, and not once the job has left the queue.
std::vector<kernels::Work> check_kernels(const scenario::Scenario& scenario, const Job& job,
                                         Backend backend) {
  const kernels::Job foreseen = as_kernels_see(job, backend);
  std::vector<kernels::Work> work;
  for (const scenario::KernelRequest& request : scenario.kernels)
    std::ranges::copy(kernels::prepare(request, foreseen).work, std::back_inserter(work));
  return work;
}

std::vector<std::string> rank_command(const scenario::Scenario& scenario, const Job& job,
                                      const Options& options) {
  std::vector<std::string> words{rank_program(options),
                                 scenario_argument(scenario, job, options.backend),
                                 std::string(results::stream::destination)};
  if (options.backend != Backend::sim)
    std::ranges::copy(roll_call_for(job, options).to_words(), std::back_inserter(words));
  return words;
}

/// A job that cannot start should not take the whole `timeout` to say so.
double start_up_limit(const scenario::Scenario& scenario, const Job& job) {
  return 10 + scenario.timeout / 5 + job.ranks / 100.0;
}

std::string start_up_advice(const Job& job) {
  return fmt::format(
      "\nThe ranks never got to work. Every host needs {} and its libraries at the same paths, and "
      "must be within the launcher's reach. The launcher must belong to that MPI library: see "
      "--launcher and --rank-program. A slow start needs a longer 'timeout'.",
      job.program.front());
}

/// Takes out of a simulation the kernels that need no ranks, and returns their series.
results::Result foresee(scenario::Scenario& scenario, const Job& job) {
  const kernels::Job foreseen = as_kernels_see(job, Backend::sim);
  results::Result result{.provenance = {.backend = name_of(Backend::sim),
                                        .mpitwin_version = std::string(version()),
                                        .hosts = job.hosts}};
  std::erase_if(scenario.kernels, [&](const scenario::KernelRequest& request) {
    const kernels::Kernel& kernel = kernels::find_kernel(request.name);
    const auto series = kernel.foresee != nullptr
                            ? kernel.foresee(kernels::prepare(request, foreseen).study, foreseen)
                            : std::nullopt;
    if (!series) return false;
    results::add_launch(result, {.series = *series});
    result.add_note({.kernel = kernel.name,
                     .text = "simulated by flows between nodes, without noise; method = "
                             "\"messages\" simulates every message"});
    return true;
  });
  return result;
}

}  // namespace

Backend backend_named(const std::string& name) {
  for (const Backend backend : {Backend::sim, Backend::mpi, Backend::emu}) {
    if (name_of(backend) == lower_case(name)) return backend;
  }
  throw InputError(fmt::format("'{}' is not a back end; there are sim, mpi and emu", name));
}

std::string name_of(Backend backend) {
  return backend == Backend::sim ? "sim" : backend == Backend::mpi ? "mpi" : "emu";
}

Campaign::Campaign(scenario::Scenario scenario, Options options)
    : scenario_(std::move(scenario)), options_(std::move(options)) {
  rank_program(options_);  // a missing back end is the first thing to hear of
  job_ = plan_with_room_to_grow(scenario_, options_);
  work_ = check_kernels(scenario_, job_, options_.backend);
  // Our ranks have no globals, so they need no copy of the program each.
  job_.simulator_settings.emplace_back("smpi/privatization:no");
  // Nor do they need SimGrid's stacks of 8 MiB, which cost nothing but address space.
  if (address_space_limit()) job_.simulator_settings.emplace_back("contexts/stack-size:400");
  scenario_.ranks = job_.ranks;
  if (scenario_.platform.empty() && !options_.hostfile.empty()) {
    scenario_.platform = std::filesystem::absolute(options_.hostfile);
  }
}

results::Result Campaign::run_launch(int launch) {
  const bool is_simulated = options_.backend == Backend::sim;
  const bool reports = on_checked && launch == 0 && !is_simulated;
  prepare_launch(job_, scenario_.seed, launch);
  scenario::Scenario for_ranks = scenario_;
  results::Result foreseen = is_simulated ? foresee(for_ranks, job_) : results::Result();
  job_.program.clear();
  if (for_ranks.kernels.empty()) {
    run_job(job_, options_, {}).annotate(foreseen);
    return foreseen;
  }
  job_.program = rank_command(for_ranks, job_, options_);
  if (reports && options_.backend == Backend::mpi)
    job_.program.emplace_back(kernels::Pace::request);

  const auto elapsed = [began = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  };
  const std::string counter = scenario_.launches > 1
                                  ? fmt::format("launch {} of {}: ", launch + 1, scenario_.launches)
                                  : "";
  Listener listener([&](const std::string& phase) { options_.on_progress(counter + phase); },
                    [&](const results::Result& heading) {
                      if (reports) on_checked({heading, elapsed()});
                    });
  const auto hear = [&listener](std::string_view line) { listener.hear(line); };
  const auto is_starting = [&] { return !is_simulated && !listener.has_heading(); };
  const auto is_late = [&] {
    return options_.is_overdue() || (is_starting() && elapsed() > start_up_limit(scenario_, job_));
  };
  // On real MPI rank 0's own watchdog comes first, and this is for a launcher that hangs.
  const double silence = is_simulated ? scenario_.timeout : 1.5 * scenario_.timeout + 5;
  const Outcome outcome = run_job(job_, options_, {hear, hear, silence, is_late});

  was_cut_short_ = !listener.has_last_word() || outcome.exit.interrupted;
  const bool never_started = was_cut_short_ && is_starting() && !outcome.exit.interrupted;
  results::Result result = listener.conclude(outcome.exit);
  if (was_cut_short_ && options_.is_overdue()) {
    result.failure = "the time ran out, and " + result.failure;
  } else if (never_started) {
    result.failure += start_up_advice(job_);
  }
  result.provenance.backend = name_of(options_.backend);
  result.provenance.command.clear();
  results::add_launch(result, std::move(foreseen));
  outcome.annotate(result);
  return result;
}

bool Campaign::launch_next() {
  if (launched_ == scenario_.launches || !result_.is_complete()) return false;
  results::Result next = run_launch(launched_++);
  if (launched_ > 1 && was_cut_short_ && options_.is_overdue()) {
    --launched_;
    end_early();
    return false;
  }
  if (launched_ == 1) {
    result_ = std::move(next);
    result_.scenario = scenario::to_toml(scenario_);
  } else {
    if (!next.is_complete())
      result_.failure = fmt::format("launch {}: {}", launched_, next.failure);
    results::add_launch(result_, std::move(next));
  }
  return true;
}

results::Result& Campaign::finish() {
  while (launch_next()) {
  }
  return result_;
}

void Campaign::end_early() {
  if (launched_ == 0 || launched_ == scenario_.launches || !result_.is_complete()) return;
  result_.add_note(
      {.text = fmt::format("there was time for {} of {} launches", launched_, scenario_.launches)});
  scenario_.launches = launched_;
  result_.scenario = scenario::to_toml(scenario_);
}

int Campaign::series() const {
  int count = 0;
  for (const kernels::Work& work : work_) count += work.series;
  return count;
}

std::optional<double> Campaign::expected_seconds(const Check& check) const {
  const auto pace = kernels::Pace::recorded_in(check.heading.provenance.settings);
  if (!pace) return std::nullopt;
  double launch = check.start_up;
  for (const kernels::Work& work : work_) launch += work.seconds(*pace);
  return scenario_.launches * launch;
}

void Campaign::limit_series(double seconds) {
  const auto lasts_longer = [seconds](const kernels::Work& work) {
    return work.repetitions.rule.max_time > seconds;
  };
  for (scenario::KernelRequest& request : scenario_.kernels) {
    scenario::Scenario alone = scenario_;
    alone.kernels = {request};
    if (std::ranges::any_of(check_kernels(alone, job_, options_.backend), lasts_longer))
      request.settings.set("max_time", seconds);
  }
  work_ = check_kernels(scenario_, job_, options_.backend);
}

results::Result run(const scenario::Scenario& scenario, const Options& options) {
  return std::move(Campaign(scenario, options).finish());
}

results::Result run_as_placed(scenario::Scenario scenario, const Options& options,
                              const std::vector<std::vector<std::string>>& placements) {
  scenario.launches = count_of(placements);
  scenario.hosts = placements.at(0);
  scenario.ranks = count_of(scenario.hosts);
  scenario.ranks_per_host = 1;
  Campaign campaign(scenario, options);
  campaign.job().draw_hosts = [next = placements.begin()](std::uint64_t) mutable {
    return *next++;
  };
  return std::move(campaign.finish());
}

}  // namespace mpitwin::launch
