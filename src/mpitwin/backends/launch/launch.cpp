#include "mpitwin/backends/launch/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "mpitwin/backends/launch/growth.hpp"
#include "mpitwin/backends/launch/listener.hpp"
#include "mpitwin/backends/launch/played.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/backends/launch/side_by_side.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/memory_limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/kernels/catalogue.hpp"
#include "mpitwin/plan/playback/stage.hpp"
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
kernels::Job as_kernels_see(const Job& job, Backend backend, bool has_profiles) {
  std::vector<std::string> hosts = job.hosts;
  // Where the launcher chooses, a host for each rank is what suits most kernels.
  while (count_of(hosts) < job.ranks) hosts.push_back(std::to_string(hosts.size()));
  hosts.resize(at(job.ranks));
  kernels::Job foreseen{.platform = job.healthy_platform ? job.healthy_platform : job.platform,
                        .seed = job.seed,
                        .launch = job.launch,
                        .is_simulated = backend == Backend::sim,
                        .has_profiles = has_profiles};
  foreseen.place(hosts);
  return foreseen;
}

void require_memory(const kernels::Prepared& kernel, Bytes needed, const Location& where) {
  for (const auto& limit : {std::optional(resident_limit()), address_space_limit()}) {
    if (!limit || limit->bytes == 0 || needed <= limit->bytes) continue;
    throw InputError(
        where,
        fmt::format("its simulation needs about {} MiB of memory, which is more than {}; use "
                    "fewer ranks, or {}",
                    needed / MiB, limit->describe(),
                    kernel.playing ? "a lower 'max_messages'"
                                   : "a pattern in which not all pairs talk at once"));
  }
}

std::string counter_of(const Job& job, const scenario::Scenario& scenario) {
  return scenario.launches > 1 ? fmt::format("launch {} of {}: ", job.launch + 1, scenario.launches)
                               : "";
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
  has_profiles_ = options_.backend == Backend::sim && !job_.rewritten_platform &&
                  plan::playback::mentions_profiles(read_file(job_.platform_file));
  check_kernels();
  job_.count_marker = "mpitwin-messages ";
  // Our ranks have no globals, so they need no copy of the program each.
  job_.simulator_settings.emplace_back("smpi/privatization:no");
  // Nor do they need SimGrid's stacks of 8 MiB, which cost nothing but address space.
  if (address_space_limit()) job_.simulator_settings.emplace_back("contexts/stack-size:400");
  scenario_.ranks = job_.ranks;
  if (scenario_.platform.empty() && !options_.hostfile.empty()) {
    scenario_.platform = std::filesystem::absolute(options_.hostfile);
  }
}

void Campaign::check_kernels() {
  const kernels::Job foreseen = as_kernels_see(job_, options_.backend, has_profiles_);
  work_.clear();
  cost_ = {};
  for (const scenario::KernelRequest& request : scenario_.kernels) {
    const kernels::Prepared kernel = kernels::prepare(request, foreseen);
    std::ranges::copy(kernel.work, std::back_inserter(work_));
    if (!foreseen.is_simulated) continue;
    if (!kernel.playing) require_room_for_stacks(job_.ranks);
    const kernels::Cost cost = kernel.playing.value_or(kernel.cost_on_ranks(job_.ranks));
    require_memory(kernel, cost.memory, request.settings.where);
    cost_ = {cost_.seconds + cost.seconds, std::max(cost_.memory, cost.memory)};
  }
}

int Campaign::room() const {
  // Each thread's heap takes address space of its own.
  if (options_.backend != Backend::sim || address_space_limit()) return 1;
  constexpr Bytes least_memory = 64 * MiB;
  const Bytes fitting = resident_limit().bytes / 2 / std::max(cost_.memory, least_memory);
  return static_cast<int>(std::clamp<Bytes>(fitting, 1, at(usable_cores())));
}

Campaign::Launch Campaign::run_ranks(const scenario::Scenario& scenario, Job& job,
                                     Progress& progress, Outcome& outcome) const {
  const bool is_simulated = options_.backend == Backend::sim;
  const bool reports = on_checked && job.launch == 0 && !is_simulated;
  job.program = rank_command(scenario, job, options_);
  if (reports && options_.backend == Backend::mpi) job.program.emplace_back(kernels::Pace::request);

  const auto elapsed = [&, before = progress.elapsed()] { return progress.elapsed() - before; };
  Listener listener(
      [&](const std::string& phase) { progress.begin(counter_of(job, scenario_) + phase); },
      [&](const results::Result& heading) {
        if (reports) on_checked({heading, elapsed()});
      });
  double messages = 0;
  const auto hear = [&](std::string_view line) {
    if (!line.starts_with(job.count_marker)) return listener.hear(line);
    const double count = parse_number(line.substr(job.count_marker.size())).value_or(messages);
    progress.advance((count - std::exchange(messages, count)) * kernels::Cost::seconds_a_message);
  };
  const auto is_starting = [&] { return !is_simulated && !listener.has_heading(); };
  const auto is_late = [&] {
    progress.advance(0);
    return options_.is_overdue() || (is_starting() && elapsed() > start_up_limit(scenario_, job));
  };
  // On real MPI rank 0's own watchdog comes first, and this is for a launcher that hangs.
  const double silence = is_simulated ? scenario_.timeout : 1.5 * scenario_.timeout + 5;
  outcome = run_job(job, options_, {hear, hear, silence, is_late});

  const bool was_cut_short = !listener.has_last_word() || outcome.exit.interrupted;
  const bool never_started = was_cut_short && is_starting() && !outcome.exit.interrupted;
  results::Result result = listener.conclude(outcome.exit);
  if (never_started && !options_.is_overdue()) result.failure += start_up_advice(job);
  result.provenance.backend = name_of(options_.backend);
  result.provenance.command.clear();
  return {std::move(result), was_cut_short};
}

Campaign::Launch Campaign::run_launch(Job& job, int room, Progress& progress) const {
  scenario::Scenario for_ranks = scenario_;
  std::vector<kernels::Playbill> bills;
  Launch launch;
  if (options_.backend == Backend::sim && job.platform) {
    const kernels::Job foreseen = as_kernels_see(job, Backend::sim, has_profiles_);
    std::erase_if(for_ranks.kernels, [&](const scenario::KernelRequest& request) {
      const auto play = kernels::find_kernel(request.name).play;
      if (play == nullptr) return false;
      const kernels::Prepared kernel = kernels::prepare(request, foreseen);
      if (kernel.playing) bills.push_back(play(kernel.study, foreseen, *job.platform));
      return kernel.playing.has_value();
    });
    if (for_ranks.kernels.empty()) launch.result.provenance = provenance_of_playing(foreseen);
  }
  Outcome outcome;
  job.program.clear();
  if (for_ranks.kernels.empty()) {
    outcome = run_job(job, options_, {});
  } else {
    launch = run_ranks(for_ranks, job, progress, outcome);
  }

  std::string failure = launch.result.failure;
  results::stream::Assembly parts;
  parts.add(std::move(launch.result));
  const auto wants_stop = [this] { return process::interrupted() || options_.is_overdue(); };
  for (auto bill = bills.begin(); bill != bills.end() && failure.empty(); ++bill) {
    for (results::Result& part :
         play_pieces(*bill, room, wants_stop, progress, counter_of(job, scenario_))) {
      if (failure.empty()) failure = part.failure;
      parts.add(std::move(part));
    }
    launch.was_cut_short = !failure.empty();
  }
  launch.result = std::move(parts.result());
  launch.result.failure =
      launch.was_cut_short && options_.is_overdue() ? "the time ran out, and " + failure : failure;
  outcome.annotate(launch.result);
  return launch;
}

bool Campaign::keep(Launch launch) {
  was_cut_short_ = launch.was_cut_short;
  if (launched_ > 0 && was_cut_short_ && options_.is_overdue()) {
    end_early();
    return false;
  }
  if (++launched_ == 1) {
    result_ = std::move(launch.result);
    result_.scenario = scenario::to_toml(scenario_);
  } else {
    if (!launch.result.is_complete())
      result_.failure = fmt::format("launch {}: {}", launched_, launch.result.failure);
    results::add_launch(result_, std::move(launch.result));
  }
  return true;
}

bool Campaign::launch_some(int most) {
  if (launched_ == scenario_.launches || !result_.is_complete()) return false;
  const int fitting = room();
  const int count = std::min({most, fitting, scenario_.launches - launched_});
  // The last of them is `job_` itself, whose hosts callers may ask for.
  std::vector<Job> earlier;
  for (int i = 0; i < count; ++i) {
    if (i > 0) earlier.push_back(job_);
    prepare_launch(job_, scenario_.seed, launched_ + i);
  }
  const double each = options_.backend == Backend::sim ? cost_.seconds : 1;
  Progress progress(options_.on_progress, scenario_.launches * each, launched_ * each,
                    seconds_spent_);
  std::vector<Launch> launches(at(count));
  const process::InterruptTrap trap;
  side_by_side(count, count, [&](int i) {
    launches[at(i)] = run_launch(i + 1 < count ? earlier[at(i)] : job_, fitting / count, progress);
  });
  seconds_spent_ = progress.elapsed();
  for (Launch& launch : launches) {
    if (!result_.is_complete()) break;
    if (!keep(std::move(launch))) return false;
  }
  return true;
}

bool Campaign::launch_next() { return launch_some(1); }

results::Result& Campaign::finish() {
  while (launch_some(scenario_.launches)) {
  }
  return result_;
}

kernels::Cost Campaign::expected_cost() const {
  return {scenario_.launches * cost_.seconds, cost_.memory};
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
  const kernels::Job foreseen = as_kernels_see(job_, options_.backend, has_profiles_);
  for (scenario::KernelRequest& request : scenario_.kernels) {
    if (std::ranges::any_of(kernels::prepare(request, foreseen).work, lasts_longer))
      request.settings.set("max_time", seconds);
  }
  check_kernels();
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
