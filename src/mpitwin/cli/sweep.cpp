#include "mpitwin/report/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "mpitwin/backends/emu/protocol.hpp"
#include "mpitwin/backends/launch/platform_edits.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/safekeeping.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/cli/programs.hpp"
#include "mpitwin/report/report.hpp"
#include "mpitwin/report/sweep_baselines.hpp"
#include "mpitwin/results/breakdown.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/results/typed_table.hpp"
#include "mpitwin/studies/sweep/execute.hpp"
#include "mpitwin/studies/sweep/point.hpp"
#include "mpitwin/studies/sweep/tabulate.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::cli {
namespace {

struct SweepArguments {
  /// A scenario, a trace, or a program and its arguments.
  std::vector<std::string> subject;
  std::vector<std::string> vary;
  std::string out;
  std::optional<int> jobs;
  bool slurm = false;
  std::vector<std::string> sbatch_arguments;
  std::optional<int> point;
  std::string conditions;
  ProgramArguments run;
  LaunchArguments launch;
  ScenarioArguments changes;
};

void run_sweep_points(const SweepArguments& arguments, const sweep::Request& request,
                      const std::vector<sweep::Point>& points) {
  for (const sweep::Point& point : points) point.forget_if_damaged();
  if (const auto done = std::ranges::count_if(points, &sweep::Point::is_done); done > 0)
    fmt::print(stderr, "{} of {} points are kept from an earlier run\n", done, points.size());
  if (arguments.slurm) {
    // A task's own machine and environment are not those that named the points.
    std::vector<std::string> command = own_command();
    command.insert(command.begin() + 2, {"--conditions", request.conditions});
    return sweep::run_on_slurm(points,
                               {command, arguments.sbatch_arguments, request.directory + "/points"},
                               show_progress);
  }
  // Real runs side by side would measure each other.
  const bool simulated = request.launch.backend == launch::Backend::sim;
  const int jobs = arguments.jobs.value_or(simulated ? emulation::usable_cores() : 1);
  if (jobs < 1) throw InputError("--jobs must be at least 1");
  sweep::run_here(points, jobs, show_progress);
}

/// By platform file; empty for a plain platform.
using SweepTwins = std::map<std::string, std::optional<twin::Twin>>;

/// Prints why points failed, and throws if all did.
std::vector<sweep::Finished> gather_points(const std::vector<sweep::Point>& points,
                                           SweepTwins& twins) {
  std::vector<sweep::Finished> finished;
  std::size_t refused = 0;
  std::string failures;
  for (const sweep::Point& point : points) {
    sweep::Outcome outcome = point.outcome();
    finished.push_back({point.values(), std::move(outcome.result)});
    if (!finished.back().result) {
      if (outcome.refused && ++refused == points.size())
        throw InputError(points.front().outcome().failure);
      failures += fmt::format("mpitwin: {} failed: {}\n", point.label(), outcome.failure);
    } else if (!point.platform().empty()) {
      const auto [twin, is_new] = twins.try_emplace(point.platform());
      if (is_new)
        twin->second = twin::read_twin(topology::load(point.platform()), point.platform());
      if (twin->second) finished.back().twin = &*twin->second;
    }
  }
  fmt::print(stderr, "{}", failures);
  if (std::ranges::none_of(points, &sweep::Point::is_done)) throw RunError("every point failed");
  return finished;
}

/// What the reader of the plots should know of how they came about.
results::Result sweep_origin(const sweep::Request& request,
                             const std::vector<sweep::Finished>& finished) {
  results::Result origin = sweep::common_origin(finished);
  origin.provenance.command = own_command_line();
  if (!request.program) origin.scenario = read_file(request.scenario);
  for (const std::string& key : sweep::idle_keys(request.axes, finished)) {
    origin.notes.insert(
        origin.notes.begin(),
        {results::Note::Kind::warning, "",
         fmt::format("varying {} changed nothing, beyond the spread between launches", key)});
  }
  return origin;
}

std::vector<report::SweepFailure> failures_of(const std::vector<sweep::Point>& points) {
  std::vector<report::SweepFailure> failures;
  for (const sweep::Point& point : points) {
    if (!point.is_done()) failures.push_back({point.label(), point.outcome().failure});
  }
  return failures;
}

std::vector<report::UneditedValue> unedited_values(const std::vector<sweep::Axis>& axes,
                                                   const std::string& path) {
  const topology::Topology platform = topology::load(path);
  std::vector<report::UneditedValue> unedited;
  for (const sweep::Axis& axis : axes) {
    if (launch::is_platform_key(axis.key))
      unedited.push_back({axis.key, sweep::unedited_value(axis, platform)});
  }
  return unedited;
}

/// A program's points have one answer each.
void print_run_times(const report::SweepTable& table) {
  std::vector<Row> rows{table.keys};
  rows[0].insert(rows[0].end(), {"run time", "change", "against"});
  const report::Baselines baselines(table);
  for (const report::SweepRow& point : table.rows) {
    if (point.metric != results::run_time_metric) continue;
    const report::SweepRow* const baseline = baselines.of(point);
    Row& row = rows.emplace_back(point.values);
    row.push_back(format_seconds(point.median));
    if (baseline != nullptr) {
      row.push_back(fmt::format("{:+.1f}%", 100 * (point.median / baseline->median - 1)));
      row.push_back(join(baseline->values, " "));
    }
    row.resize(rows[0].size());
  }
  fmt::print("{}", to_aligned_text(rows));
  std::fflush(stdout);
}

void write_sweep_files(const sweep::Request& request, const std::vector<sweep::Point>& points) {
  SweepTwins twins;
  const std::vector<sweep::Finished> finished = gather_points(points, twins);
  results::Result origin = sweep_origin(request, finished);
  origin.tables = {results::table_of(failures_of(points))};
  if (twins.size() == 1)
    origin.tables.push_back(results::table_of(unedited_values(request.axes, twins.begin()->first)));
  for (const results::Note& note : origin.notes) fmt::print(stderr, "{}", results::note_line(note));

  const std::string& directory = request.directory;
  write_file(directory + "/sweep.csv", to_csv(sweep::tidy_rows(request.axes, finished)));
  results::save(origin, fmt::format("{}/{}", directory, report::sweep_origin_file));
  if (request.program) print_run_times(report::load_sweep(directory));
  for (const auto& [stem, chart] : report::sweep_charts(directory)) {
    write_file(fmt::format("{}/{}.svg", directory, stem), report::to_svg(chart));
  }
  const bool has_one_platform = twins.size() == 1 && request.launch.backend != launch::Backend::mpi;
  write_file(directory + "/report.html",
             report::to_html({.title = "mpitwin sweep",
                              .platform = has_one_platform ? twins.begin()->first : "",
                              .sweeps = {directory}}));
}

/// Sets the scenario, the trace or the program.
void choose_subject(const SweepArguments& arguments, sweep::Request& request) {
  const std::string& first = arguments.subject.front();
  const bool is_trace = trace::is_trace(first) || first.ends_with(".otf2");
  const bool is_program =
      !is_trace && !first.ends_with(".toml") && std::ranges::count(own_command_line(), "--") > 0;
  if (!is_program && arguments.subject.size() > 1)
    throw InputError("give one scenario or trace, or else -- and a program");
  const ProgramArguments& run = arguments.run;
  if (run.timeout) request.overrides.push_back(fmt::format("timeout={}", *run.timeout));
  if (!is_trace && !is_program) {
    if (run.no_compute || !run.simulator_settings.empty())
      throw InputError("--no-compute and --cfg are for a program or a trace");
    request.scenario = launch::find_shipped(first);
    return;
  }
  request.program = {.computes = !run.no_compute, .simulator_settings = run.simulator_settings};
  if (is_program) request.program->words = program_as_typed(arguments.subject);
  if (is_trace) request.program->trace = std::make_shared<const trace::Trace>(first);
}

ExitStatus sweep_scenario(const SweepArguments& arguments) {
  require_directory_name(arguments.out);
  sweep::Request request{{},
                         arguments.changes.overrides(),
                         sweep::parse_axes(arguments.vary),
                         arguments.launch.options(),
                         arguments.out,
                         arguments.conditions};
  request.launch.on_progress = launch::Options().on_progress;
  choose_subject(arguments, request);
  if (request.conditions.empty()) {
    request.conditions = sweep::conditions_of(
        request, arguments.slurm ? std::optional(arguments.sbatch_arguments) : std::nullopt);
  }
  const std::vector<sweep::Point> points = sweep::plan_points(request, arguments.point);
  make_directory(arguments.out + "/points");
  if (arguments.point) {
    points.front().run();
    return points.front().is_done() ? exit_done : exit_run_failed;
  }
  const DirectoryLock lock(arguments.out);
  run_sweep_points(arguments, request, points);
  show_progress("");
  write_sweep_files(request, points);
  const auto done = std::ranges::count_if(points, &sweep::Point::is_done);
  fmt::print(stderr, "{0} of {1} points in {2}/sweep.csv, plots in {2}/report.html\n", done,
             points.size(), arguments.out);
  return done == std::ssize(points) ? exit_done : exit_run_failed;
}

}  // namespace

void add_sweep(Command& root) {
  auto arguments = std::make_shared<SweepArguments>();
  Command command =
      root.subcommand("sweep", "Ask what if: run a scenario, trace or program over many settings",
                      "mpitwin sweep scenarios/what_if.toml --platform twin.xml --vary "
                      "uplink.bandwidth=0.5x,1x,2x --out what-if");
  command
      .required("SUBJECT", arguments->subject, "A TOML scenario, a trace or, after --, a program")
      .required(
          "--vary", arguments->vary,
          "key=a,b,c: a scenario key, racks, hosts_per_rack, LEVEL.bandwidth or LEVEL.latency")
      .required("--out", arguments->out,
                "The directory for sweep.csv and the plots; a second run resumes")
      .optional("--jobs", arguments->jobs,
                "Points at a time; by default one a CPU on sim, else one")
      .flag("--slurm", arguments->slurm, "Run the points as a Slurm job array")
      .optional("--sbatch-arg", arguments->sbatch_arguments,
                "One more word for sbatch: --sbatch-arg=--time=10")
      .optional("--point", arguments->point, "Run only this point, from 0, as an array task does")
      .optional("--conditions", arguments->conditions,
                "For array tasks: the submitter's digest of programs, machines and settings");
  arguments->run.add_to(command);
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  command.action(sweep_scenario, arguments);
}

}  // namespace mpitwin::cli
