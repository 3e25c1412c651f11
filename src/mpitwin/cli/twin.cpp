#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/analysis/compare/control.hpp"
#include "mpitwin/analysis/compare/summary.hpp"
#include "mpitwin/backends/launch/launch.hpp"
#include "mpitwin/backends/launch/placement.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/safekeeping.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/running.hpp"
#include "mpitwin/report/report.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/importers.hpp"
#include "mpitwin/studies/validate/replay.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::cli {
namespace {

struct TwinArguments {
  std::string out;
  std::string calibration;
  std::string validation;
  double tolerance = 10;
  bool strict = false;
  LaunchArguments launch{.backend = "mpi"};
  ScenarioArguments changes;
  ClusterArguments cluster;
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
  if (!full.is_complete()) result.failure = "on full hosts: " + full.failure;
  full.tables = {importers::placement_table({{scenario.ranks, scenario.ranks_per_host}})};
  results::add_launch(result, std::move(full));
}

void add_control(results::Result& result, scenario::Scenario scenario, launch::Options options) {
  scenario.launches = 1;
  options.emulation.emplace_back("shaping=off");
  const results::Result control = launch::run(scenario, options);
  if (!control.is_complete()) result.failure = "the control run: " + control.failure;
  compare::store_control(result, control);
}

struct TwinMeasurements {
  results::Result to_fit;
  results::Result to_check;
};

TwinMeasurements measure_for_twin(const TwinArguments& arguments, const launch::Options& options,
                                  const std::string& layout) {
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
  launch::Campaign fitting(load(arguments.calibration, "scenarios/calibration.toml"), options);

  scenario::Scenario unseen = load(arguments.validation, "scenarios/validation.toml");
  unseen.seed = launch::launch_seed(unseen.seed, limits::launches);
  const std::vector<std::string>& hosts = fitting.job().hosts;
  if (arguments.validation.empty() && std::set(hosts.begin(), hosts.end()).size() < 2) {
    std::erase_if(unseen.kernels,
                  [](const auto& kernel) { return kernel.name == kernel_name::collective; });
  }
  launch::Campaign checking(unseen, options);
  std::vector<scenario::Scenario> checks{unseen};
  if (arguments.validation.empty()) {
    const auto full =
        on_full_hosts(load("", "scenarios/full_hosts.toml"), checking.job(), candidates);
    if (full) checks.push_back(*full);
  }

  fmt::print(stderr, "Measuring, in turn for calibration and for validation\n");
  while (fitting.launch_next() && fitting.result().is_complete()) checking.launch_next();
  save_or_fail(fitting.result(), arguments.out + "/calibration.json");
  checking.finish();
  if (checks.size() > 1 && checking.result().is_complete()) {
    add_full_hosts(checking.result(), checks.back(), options);
  }
  for (const scenario::Scenario& check : checks) {
    if (options.backend == launch::Backend::emu && checking.result().is_complete()) {
      add_control(checking.result(), check, options);
    }
  }
  save_or_fail(checking.result(), arguments.out + "/validation.json");
  return {std::move(fitting.result()), std::move(checking.result())};
}

ExitStatus make_twin(const TwinArguments& arguments) {
  const launch::Options options = arguments.launch.options();
  const double tolerance = tolerance_argument(arguments.tolerance);
  const calibrate::Options known = arguments.cluster.options();
  launch::rank_program(options);  // a missing half is the first thing to hear of
  launch::simulator_program();
  make_directory(arguments.out);
  const DirectoryLock lock(arguments.out);
  const std::string twin = arguments.out + "/twin.xml";
  const std::string page = arguments.out + "/report.html";

  const std::string layout = layout_for_twin(arguments, options.backend);
  const TwinMeasurements measured = measure_for_twin(arguments, options, layout);
  std::optional<topology::Topology> cluster;
  if (!layout.empty()) cluster = topology::load(layout);
  if (cluster && cluster->hosts().size() < 2) cluster.reset();  // one host has no hierarchy
  const calibrate::Calibration calibration =
      calibrate::fit({{arguments.out + "/calibration.json", measured.to_fit}}, cluster, known);
  write_file(twin, topology::to_simgrid_xml(calibration.platform));

  const compare::Comparison comparison = validate::on_platform(
      measured.to_check, twin, {.tolerance = tolerance, .strict = arguments.strict},
      {.on_progress = show_progress});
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
      .optional("--calibration", arguments->calibration, "Your own scenario to fit on")
      .optional("--validation", arguments->validation, "Your own scenario to check on");
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  arguments->cluster.add_to(command);
  command.action(make_twin, arguments);
}

}  // namespace mpitwin::cli
