#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>
#include <span>
#include <utility>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/analysis/compare/control.hpp"
#include "mpitwin/analysis/compare/summary.hpp"
#include "mpitwin/backends/launch/launch.hpp"
#include "mpitwin/backends/launch/placement.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/safekeeping.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/running.hpp"
#include "mpitwin/report/report.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/importers.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/studies/validate/replay.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::cli {
namespace {

struct TwinArguments {
  std::string out;
  std::string calibration;
  std::string validation;
  std::string max_time;
  double tolerance = 10;
  bool strict = false;
  LaunchArguments launch{.backend = "mpi"};
  ScenarioArguments changes;
  ClusterArguments cluster;
};

/// `--max-time`, or else what is left of the Slurm allocation.
class TimeBudget {
 public:
  using Clock = std::chrono::steady_clock;

  explicit TimeBudget(const std::string& max_time) : seconds_(launch::slurm::seconds_left()) {
    if (max_time.empty()) return;
    seconds_ = parse_seconds(max_time.ends_with('m') ? max_time + "in" : max_time);
    if (seconds_.value_or(0) <= 0)
      throw InputError(
          fmt::format("--max-time takes a time such as 90s, 10m or 2h, not '{}'", max_time));
  }

  /// The rest is for fitting the twin and replaying on it.
  std::optional<double> for_measuring() const { return share(0.75); }
  std::optional<Clock::time_point> end_of_measuring() const { return after(for_measuring()); }
  std::optional<Clock::time_point> end_of_replay() const { return after(share(0.95)); }

 private:
  std::optional<double> share(double part) const {
    constexpr double a_year = 3e7;
    return seconds_ ? std::optional(part * std::min(*seconds_, a_year)) : std::nullopt;
  }
  std::optional<Clock::time_point> after(std::optional<double> seconds) const {
    if (!seconds) return std::nullopt;
    return began_ + duration_cast<Clock::duration>(std::chrono::duration<double>(*seconds));
  }

  Clock::time_point began_ = Clock::now();
  std::optional<double> seconds_;
};

/// The launches so far of a measurement, on disk in case this process is killed without notice.
class Checkpoint {
 public:
  explicit Checkpoint(const std::string& path) : path_(results::partial_path(path)) {}
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint() {
    if (is_saved_ && std::uncaught_exceptions() == 0) std::remove(path_.c_str());
  }

  void save(results::Result result) {
    if (result.series.empty()) return;
    result.failure = "the run was killed before its last launch had ended";
    try {
      results::save(result, path_);
      is_saved_ = true;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the last save finds a place
    }
  }

 private:
  std::string path_;
  bool is_saved_ = false;
};

/// The file that describes the cluster; empty if real MPI runs on machines that none describes.
std::string layout_for_twin(const TwinArguments& arguments, launch::Backend backend) {
  if (!arguments.changes.platform.empty()) return launch::find_shipped(arguments.changes.platform);
  if (backend != launch::Backend::mpi) return launch::shipped_file("platforms/two_racks.xml");
  const std::string from_slurm = save_slurm_topology(arguments.out + "/topology.conf");
  return from_slurm.empty() ? arguments.launch.given.hostfile : from_slurm;
}

/// With their cores; none if real MPI runs on this machine alone.
std::vector<launch::Candidate> hosts_for_twin(const std::string& layout,
                                              const launch::Options& options) {
  if (options.backend != launch::Backend::mpi || !options.hostfile.empty()) {
    return launch::candidates_in(
        topology::load(options.hostfile.empty() ? layout : options.hostfile), true);
  }
  return launch::slurm::in_allocation() ? launch::slurm::allocated_hosts()
                                        : std::vector<launch::Candidate>();
}

/// Two ranks a host measure the path within a host too, but must not leave other hosts unmeasured.
bool hosts_take_two_ranks(const std::vector<launch::Candidate>& hosts, std::optional<int> ranks) {
  if (hosts.size() < 2) return true;
  return (!ranks || *ranks > count_of(hosts)) &&
         std::ranges::min(hosts, {}, &launch::Candidate::slots).slots >= 2;
}

/// `scenario` with a rank on every core of the first hosts of `job`, unless `job` fills them
/// itself.
std::optional<scenario::Scenario> on_full_hosts(scenario::Scenario scenario, const launch::Job& job,
                                                const std::vector<launch::Candidate>& candidates) {
  if (candidates.empty()) return std::nullopt;
  const int cores = std::ranges::min(candidates, {}, &launch::Candidate::slots).slots;
  if (cores == topology::ample_cores) return std::nullopt;  // nothing says how many there are
  if (cores <= std::ranges::count(job.hosts, job.hosts.front())) return std::nullopt;
  scenario.hosts.clear();
  for (const std::string& host : job.hosts) {
    // Series are told apart by their ranks, so a third host joins where two would have the job's.
    if (scenario.hosts.size() >= 2 && count_of(scenario.hosts) * cores != job.ranks) break;
    if (std::ranges::count(scenario.hosts, host) == 0) scenario.hosts.push_back(host);
  }
  scenario.ranks_per_host = cores;
  scenario.ranks = count_of(scenario.hosts) * cores;
  return scenario.ranks == job.ranks ? std::nullopt : std::optional(scenario);
}

/// Runs `scenario` and adds its series to `result`, with what their replay needs to know.
void add_full_hosts(results::Result& result, const scenario::Scenario& scenario,
                    const launch::Options& options) {
  results::Result full = launch::run(scenario, options);
  if (!full.is_complete() && options.is_overdue()) {
    result.add_note({.text = "the time ran out on full hosts"});
    full.failure.clear();
  }
  if (!full.is_complete()) result.failure = "on full hosts: " + full.failure;
  std::erase_if(full.tables, [](const results::Table& table) {
    return table.kernel != kernel_name::saturation;
  });
  full.tables.push_back(importers::placement_table({{scenario.ranks, scenario.ranks_per_host}}));
  results::add_launch(result, std::move(full));
}

/// Adds what `calibration` shows of a node, and of the library's algorithms, on 1, 2 and 4 of
/// `job`'s hosts with as many ranks each as `full` has.
void calibrate_full_hosts(results::Result& result, scenario::Scenario calibration,
                          const launch::Job& job, const scenario::Scenario& full,
                          const launch::Options& options) {
  std::erase_if(calibration.kernels, [](const scenario::KernelRequest& kernel) {
    return kernel.name != kernel_name::saturation && kernel.name != kernel_name::collective;
  });
  calibration.launches = std::min(calibration.launches, 3);
  calibration.ranks_per_host = full.ranks_per_host;
  calibration.hosts.clear();
  for (const std::string& host : job.hosts) {
    if (std::ranges::count(calibration.hosts, host) > 0) continue;
    calibration.hosts.push_back(host);
    calibration.ranks = count_of(calibration.hosts) * full.ranks_per_host;
    if (calibration.hosts.size() > 4 || calibration.kernels.empty() || !result.is_complete() ||
        options.is_overdue())
      return;
    if (calibration.hosts.size() != 3 && calibration.ranks != job.ranks)
      add_full_hosts(result, calibration, options);
  }
}

launch::Options unshaped(launch::Options options) {
  options.emulation.emplace_back("shaping=off");
  return options;
}

void add_control(results::Result& result, const results::Result& control) {
  if (!result.is_complete()) return;
  if (!control.is_complete()) result.failure = "the control run: " + control.failure;
  compare::store_control(result, control);
}

struct TwinMeasurements {
  results::Result to_fit;
  results::Result to_check;
  /// Whether `to_fit` is fit for a twin though it has failed: from outside, or after its turns.
  bool is_sound = false;
};

/// Launches all in turn, so that a drift of the machine affects them alike, while time allows. The
/// first is the calibration.
void take_turns(const std::vector<launch::Campaign*>& campaigns, const TimeBudget& budget,
                Checkpoint& fitted) {
  constexpr int fewest_turns = 3;
  if (const auto seconds = budget.for_measuring()) {
    int series = 0;
    for (const launch::Campaign* each : campaigns) series += each->series();
    for (launch::Campaign* each : campaigns)
      each->limit_series(*seconds / fewest_turns / std::max(series, 1));
  }
  launch::Campaign& fitting = *campaigns.front();
  auto began = TimeBudget::Clock::now();
  while (fitting.launch_next() && fitting.result().is_complete()) {
    fitted.save(fitting.result());
    for (launch::Campaign* check : std::span(campaigns).subspan(1)) {
      check->launch_next();
      if (process::interrupted()) break;
    }
    if (process::interrupted()) break;
    const auto now = TimeBudget::Clock::now();
    const auto turn = now - std::exchange(began, now);
    // Half a turn is kept for a slower one, and for the full hosts.
    if (const auto end = budget.end_of_measuring(); end && now + turn + turn / 2 > *end) break;
  }
  for (launch::Campaign* each : campaigns) each->end_early();
}

TwinMeasurements measure_for_twin(const TwinArguments& arguments, const launch::Options& options,
                                  const std::string& layout, const TimeBudget& budget) {
  const std::vector<launch::Candidate> candidates = hosts_for_twin(layout, options);
  // Real launches differ much more than emulated ones, whose links are slow besides.
  std::vector<std::string> overrides = arguments.changes.overrides();
  overrides.insert(
      overrides.begin(),
      {"platform=" + layout, options.backend == launch::Backend::mpi ? "launches=7" : "launches=2",
       hosts_take_two_ranks(candidates, arguments.changes.ranks) ? "ranks_per_host=2"
                                                                 : "ranks_per_host=1"});
  const auto load = [&overrides](const std::string& own, const char* shipped) {
    return scenario::load(own.empty() ? launch::shipped_file(shipped) : own, overrides);
  };
  const scenario::Scenario calibration = load(arguments.calibration, "scenarios/calibration.toml");
  launch::Campaign fitting(calibration, options);

  scenario::Scenario unseen = load(arguments.validation, "scenarios/validation.toml");
  unseen.seed = launch::launch_seed(unseen.seed, limits::launches);
  const std::vector<std::string>& hosts = fitting.job().hosts;
  if (arguments.validation.empty() && std::set(hosts.begin(), hosts.end()).size() < 2) {
    std::erase_if(unseen.kernels,
                  [](const auto& kernel) { return kernel.name == kernel_name::collective; });
  }
  launch::Campaign checking(unseen, options);
  std::vector campaigns{&fitting, &checking};
  std::optional<launch::Campaign> control;
  if (options.backend == launch::Backend::emu)
    campaigns.push_back(&control.emplace(unseen, unshaped(options)));
  std::optional<scenario::Scenario> full;
  if (arguments.validation.empty())
    full = on_full_hosts(load("", "scenarios/full_hosts.toml"), checking.job(), candidates);

  fmt::print(stderr, "Measuring, in turn for calibration and for validation\n");
  fitting.on_checked = [&](const launch::Check& check) {
    announce(check, {campaigns.begin(), campaigns.end()}, budget.for_measuring());
  };
  Checkpoint fitted(arguments.out + "/calibration.json");
  take_turns(campaigns, budget, fitted);
  if (!fitting.result().is_complete())
    return {std::move(fitting.result()), std::move(checking.result()), fitting.was_cut_short()};
  if (control) add_control(checking.result(), control->result());
  if (full && checking.result().is_complete()) {
    calibrate_full_hosts(fitting.result(), calibration, fitting.job(), *full, options);
    add_full_hosts(checking.result(), *full, options);
    if (control && checking.result().is_complete())
      add_control(checking.result(), launch::run(*full, unshaped(options)));
  }
  return {std::move(fitting.result()), std::move(checking.result()), true};
}

/// Saves both measurements, and returns what has gone wrong with them, or nothing.
std::string save_measurements(TwinMeasurements& measured, const std::string& directory) {
  std::vector<std::string> failures;
  for (const auto& [result, name] : {std::pair(&measured.to_fit, "/calibration.json"),
                                     std::pair(&measured.to_check, "/validation.json")}) {
    if (!failures.empty() && result->series.empty()) continue;
    if (!measured.to_fit.is_complete() && result->is_complete())
      result->failure = "validation ended with it";
    try {
      save_or_fail(*result, directory + name);
    } catch (const RunError& error) {
      failures.emplace_back(error.what());
    }
  }
  return join(failures, "\n");
}

calibrate::Calibration fit_twin(const TwinArguments& arguments, const results::Result& measured,
                                const std::string& layout) {
  std::optional<topology::Topology> cluster;
  if (!layout.empty()) cluster = topology::load(layout);
  if (cluster && cluster->hosts().size() < 2) cluster.reset();  // one host has no hierarchy
  return calibrate::fit({{arguments.out + "/calibration.json", measured}}, cluster,
                        arguments.cluster.options());
}

/// Makes what twin the finished series allow, without replacing an earlier one, and says so.
std::string salvage_twin(const TwinArguments& arguments, const TwinMeasurements& measured,
                         const std::string& layout) {
  if (measured.to_fit.series.empty() || !measured.is_sound) return {};
  try {
    const calibrate::Calibration calibration = fit_twin(arguments, measured.to_fit, layout);
    const bool has_earlier = std::filesystem::exists(arguments.out + "/twin.xml");
    const std::string twin = arguments.out + (has_earlier ? "/twin.partial.xml" : "/twin.xml");
    write_file(twin, topology::to_simgrid_xml(calibration.platform));
    fmt::print("{}", calibrate::summary_text(calibration));
    return fmt::format("\nA twin of what was measured, not validated, is in {}", twin);
  } catch (const InputError& error) {
    return fmt::format("\nThey make no twin: {}", error.what());
  }
}

ExitStatus make_twin(const TwinArguments& arguments) {
  const TimeBudget budget(arguments.max_time);
  launch::Options options = arguments.launch.options();
  options.deadline = budget.end_of_measuring();
  const double tolerance = tolerance_argument(arguments.tolerance);
  arguments.cluster.options();    // refuses bad ones
  launch::rank_program(options);  // a missing half is the first thing to hear of
  launch::simulator_program();
  make_directory(arguments.out);
  const DirectoryLock lock(arguments.out);
  const std::string twin = arguments.out + "/twin.xml";
  const std::string page = arguments.out + "/report.html";

  for (const char* name : {"/calibration.json", "/validation.json", "/twin.xml", "/report.html"})
    require_writable(arguments.out + name);

  const std::string layout = layout_for_twin(arguments, options.backend);
  // Slurm sends SIGTERM half a minute before SIGKILL, which is time enough to fit and save.
  const process::InterruptTrap trap;
  TwinMeasurements measured = measure_for_twin(arguments, options, layout, budget);
  if (const std::string failure = save_measurements(measured, arguments.out); !failure.empty())
    throw RunError(failure + salvage_twin(arguments, measured, layout));
  const calibrate::Calibration calibration = fit_twin(arguments, measured.to_fit, layout);
  write_file(twin, topology::to_simgrid_xml(calibration.platform));

  const compare::Comparison comparison = [&] {
    try {
      return validate::on_platform(
          measured.to_check, twin, {.tolerance = tolerance, .strict = arguments.strict},
          {.on_progress = show_progress, .deadline = budget.end_of_replay()});
    } catch (const RunError& error) {
      std::remove(page.c_str());  // it would be an earlier twin's
      throw RunError(fmt::format(
          "{0}\nThe twin is made, and this judges it on any machine:\n  mpitwin validate "
          "{1}/validation.json --platform {2}",
          error.what(), arguments.out, twin));
    }
  }();
  show_progress("");
  write_file(page, report::to_html({.title = "mpitwin twin",
                                    .comparison = comparison,
                                    .platform = twin,
                                    .sources = {{"The calibration run", measured.to_fit}}}));
  fmt::print("{}\n{}Twin:   {}\nReport: {}\n", calibrate::summary_text(calibration),
             compare::summary_text(comparison), twin, page);
  return comparison.verdict == compare::Verdict::holds ? exit_done : exit_no;
}

}  // namespace

void add_twin(Command& root) {
  auto arguments = std::make_shared<TwinArguments>();
  Command command =
      root.subcommand("twin", "Measure, calibrate, validate and report, in one go",
                      "mpitwin twin --hostfile hosts --platform topology.conf --out my-cluster");
  command
      .required("--out", arguments->out,
                "The directory for twin.xml, report.html and the measurements")
      .optional("--tolerance", arguments->tolerance, "By how many percent a median may be off (10)")
      .flag("--strict", arguments->strict, "Ask that every series holds, tails included")
      .optional("--max-time", arguments->max_time,
                "Fit the work into 90s, 10m or 2h; by default what Slurm says is left")
      .optional("--calibration", arguments->calibration, "Your own scenario to fit on")
      .optional("--validation", arguments->validation, "Your own scenario to check on");
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  arguments->cluster.add_to(command);
  command.action(make_twin, arguments);
}

}  // namespace mpitwin::cli
