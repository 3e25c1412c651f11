#include "mpitwin/report/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <thread>

#include "mpitwin/base/files.hpp"
#include "mpitwin/cli/running.hpp"
#include "mpitwin/launch/programs.hpp"
#include "mpitwin/report/report.hpp"
#include "mpitwin/sweep/execute.hpp"
#include "mpitwin/sweep/tabulate.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::cli {
namespace {

struct SweepArguments {
  std::string scenario;
  std::vector<std::string> vary;
  std::string out;
  std::optional<int> jobs;
  bool slurm = false;
  std::vector<std::string> sbatch_arguments;
  std::optional<int> point;
  LaunchArguments launch;
  ScenarioArguments changes;
};

void run_sweep_points(const SweepArguments& arguments, const sweep::Request& request,
                      const std::vector<sweep::Point>& points) {
  if (arguments.slurm) {
    std::vector<std::string> command = own_command_line();
    command.front() = std::filesystem::read_symlink("/proc/self/exe");
    return sweep::run_on_slurm(points,
                               {command, arguments.sbatch_arguments, request.directory + "/points"},
                               show_progress);
  }
  // Real runs side by side would measure each other.
  const bool simulated = request.launch.backend == launch::Backend::sim;
  const int jobs = arguments.jobs.value_or(
      simulated ? static_cast<int>(std::thread::hardware_concurrency()) : 1);
  if (jobs < 1) throw InputError("--jobs must be at least 1");
  sweep::run_here(points, jobs, show_progress);
}

void write_sweep_plots(const std::string& directory) {
  for (const auto& [stem, chart] : report::sweep_charts(directory + "/sweep.csv")) {
    write_file(fmt::format("{}/{}.svg", directory, stem), report::to_svg(chart));
  }
  write_file(directory + "/report.html",
             report::to_html({.title = "mpitwin sweep", .sweeps = {directory}}));
}

ExitStatus gather_sweep(const sweep::Request& request, const std::vector<sweep::Point>& points) {
  std::map<std::string, std::optional<model::Twin>> twins{{"", std::nullopt}};
  std::vector<sweep::Finished> finished;
  std::size_t failed = 0;
  std::size_t refused = 0;
  std::string failures;
  for (const sweep::Point& point : points) {
    sweep::Outcome outcome = point.outcome();
    finished.push_back({point.values(), std::move(outcome.result)});
    if (!finished.back().result) {
      ++failed;
      if (outcome.refused && ++refused == points.size())
        throw InputError(points.front().outcome().failure);
      failures += fmt::format("mpitwin: {} failed: {}\n", point.label(), outcome.failure);
      continue;
    }
    const auto [twin, is_new] = twins.try_emplace(point.platform());
    if (is_new) twin->second = model::read_twin(topology::load(point.platform()), point.platform());
    if (twin->second) finished.back().twin = &*twin->second;
  }
  fmt::print(stderr, "{}", failures);
  if (failed == points.size()) throw RunError("every point failed");

  for (const std::string& key : sweep::idle_keys(request.axes, finished)) {
    fmt::print(stderr, "warning: varying {} changed nothing, beyond the spread between launches\n",
               key);
  }
  const std::vector<Row> rows = sweep::tidy_rows(request.axes, finished);
  const auto is_beyond = [&request](const Row& row) {
    return !row[request.axes.size() + 1].empty();
  };
  if (const auto beyond = std::count_if(rows.begin() + 1, rows.end(), is_beyond); beyond > 0) {
    fmt::print(stderr, "warning: {} of {} rows lie beyond the calibrated range, and are marked\n",
               beyond, rows.size() - 1);
  }
  write_file(request.directory + "/sweep.csv", to_csv(rows));
  write_sweep_plots(request.directory);
  fmt::print(stderr, "{} of {} points in {dir}/sweep.csv, plots in {dir}/report.html\n",
             points.size() - failed, points.size(), fmt::arg("dir", request.directory));
  return failed == 0 ? exit_done : exit_run_failed;
}

ExitStatus sweep_scenario(const SweepArguments& arguments) {
  sweep::Request request{launch::find_shipped(arguments.scenario), arguments.changes.overrides(),
                         sweep::parse_axes(arguments.vary), arguments.launch.options(),
                         arguments.out};
  request.launch.on_progress = launch::Options().on_progress;
  const std::vector<sweep::Point> points = sweep::plan_points(request);
  make_directory(arguments.out + "/points");
  if (arguments.point) {
    if (at(*arguments.point) >= points.size()) throw InputError("--point is past the last point");
    points[at(*arguments.point)].run();
    return points[at(*arguments.point)].is_done() ? exit_done : exit_run_failed;
  }
  run_sweep_points(arguments, request, points);
  show_progress("");
  return gather_sweep(request, points);
}

}  // namespace

void add_sweep(Command& root) {
  auto arguments = std::make_shared<SweepArguments>();
  Command command =
      root.subcommand("sweep", "Ask what if: run a scenario over many settings and platforms",
                      "mpitwin sweep scenarios/what_if.toml --platform twin.xml --vary "
                      "uplink.bandwidth=0.5x,1x,2x --out what-if");
  command.required("SCENARIO", arguments->scenario, "A TOML scenario")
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
      .optional("--point", arguments->point, "Run only this point, from 0, as an array task does");
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  command.action([arguments] { return sweep_scenario(*arguments); });
}

}  // namespace mpitwin::cli
