#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/base/files.hpp"
#include "mpitwin/calibrate/calibrate.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/running.hpp"
#include "mpitwin/compare/replay.hpp"
#include "mpitwin/compare/summary.hpp"
#include "mpitwin/launch/campaign.hpp"
#include "mpitwin/launch/programs.hpp"
#include "mpitwin/launch/slurm.hpp"
#include "mpitwin/report/report.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::cli {
namespace {

struct TwinArguments {
  std::string out;
  std::string calibration;
  std::string validation;
  double tolerance = 10;
  LaunchArguments launch{.backend = "mpi"};
  ScenarioArguments changes;
};

/// The file that describes the cluster; empty if real MPI runs on machines that none describes.
std::string layout_for_twin(const TwinArguments& arguments, launch::Backend backend) {
  if (!arguments.changes.platform.empty()) return launch::find_shipped(arguments.changes.platform);
  if (backend != launch::Backend::mpi) return launch::shipped_file("platforms/two_racks.xml");
  const std::string from_slurm = save_slurm_topology(arguments.out + "/topology.conf");
  return from_slurm.empty() ? arguments.launch.hostfile : from_slurm;
}

/// Two ranks a host measure the path within a host too, but must not leave other hosts unmeasured.
bool hosts_take_two_ranks(const std::string& layout, const launch::Options& options,
                          std::optional<int> ranks) {
  std::vector<launch::Candidate> hosts;
  if (options.backend != launch::Backend::mpi || !options.hostfile.empty()) {
    hosts = launch::candidates_in(
        topology::load(options.hostfile.empty() ? layout : options.hostfile), true);
  } else if (launch::slurm::in_allocation()) {
    hosts = launch::slurm::allocated_hosts();
  }
  if (hosts.size() < 2) return true;
  return (!ranks || *ranks > count_of(hosts)) &&
         std::ranges::min(hosts, {}, &launch::Candidate::slots).slots >= 2;
}

struct TwinMeasurements {
  results::Result to_fit;
  results::Result to_check;
};

TwinMeasurements measure_for_twin(const TwinArguments& arguments, const launch::Options& options,
                                  const std::string& layout) {
  // Real launches differ much more than emulated ones, whose links are slow besides.
  std::vector<std::string> overrides = arguments.changes.overrides();
  overrides.insert(
      overrides.begin(),
      {"platform=" + layout, options.backend == launch::Backend::mpi ? "launches=7" : "launches=2",
       hosts_take_two_ranks(layout, options, arguments.changes.ranks) ? "ranks_per_host=2"
                                                                      : "ranks_per_host=1"});
  const auto load = [&overrides](const std::string& own, const char* shipped) {
    return scenario::load(own.empty() ? launch::shipped_file(shipped) : own, overrides);
  };
  launch::Campaign fitting(load(arguments.calibration, "scenarios/calibration.toml"), options);

  scenario::Scenario unseen = load(arguments.validation, "scenarios/validation.toml");
  unseen.seed = launch::launch_seed(unseen.seed, limits::launches);
  const std::vector<std::string>& hosts = fitting.job().hosts;
  if (arguments.validation.empty() && std::set(hosts.begin(), hosts.end()).size() < 2) {
    std::erase_if(unseen.kernels, [](const auto& kernel) { return kernel.name == "collective"; });
  }
  launch::Campaign checking(unseen, options);

  fmt::print(stderr, "Measuring, in turn for calibration and for validation\n");
  while (fitting.launch_next() && fitting.result().is_complete()) checking.launch_next();
  save_or_fail(fitting.result(), arguments.out + "/calibration.json");
  while (checking.launch_next()) {
  }
  save_or_fail(checking.result(), arguments.out + "/validation.json");
  return {std::move(fitting.result()), std::move(checking.result())};
}

ExitStatus make_twin(const TwinArguments& arguments) {
  const launch::Options options = arguments.launch.options();
  const double tolerance = tolerance_argument(arguments.tolerance);
  launch::rank_program(options);  // a missing half is the first thing to hear of
  launch::simulator_program();
  make_directory(arguments.out);
  const std::string twin = arguments.out + "/twin.xml";
  const std::string page = arguments.out + "/report.html";

  const std::string layout = layout_for_twin(arguments, options.backend);
  const TwinMeasurements measured = measure_for_twin(arguments, options, layout);
  std::optional<topology::Topology> cluster;
  if (!layout.empty()) cluster = topology::load(layout);
  if (cluster && cluster->hosts().size() < 2) cluster.reset();  // one host has no hierarchy
  const calibrate::Calibration calibration =
      calibrate::fit({{arguments.out + "/calibration.json", measured.to_fit}}, cluster);
  write_file(twin, topology::to_simgrid_xml(calibration.platform));

  const compare::Comparison comparison = compare::validate(
      measured.to_check, twin, {.tolerance = tolerance}, {.on_progress = show_progress});
  show_progress("");
  write_file(page, report::to_html({.title = "mpitwin twin",
                                    .comparison = comparison,
                                    .platform = twin,
                                    .sources = {{"The calibration run", measured.to_fit}}}));
  fmt::print("{}\n{}Twin:   {}\nReport: {}\n", calibrate::summary_text(calibration),
             compare::summary_text(comparison), twin, page);
  return comparison.verdict == compare::Verdict::differs ? exit_no : exit_done;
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
      .optional("--calibration", arguments->calibration, "Your own scenario to fit on")
      .optional("--validation", arguments->validation, "Your own scenario to check on");
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  command.action([arguments] { return make_twin(*arguments); });
}

}  // namespace mpitwin::cli
