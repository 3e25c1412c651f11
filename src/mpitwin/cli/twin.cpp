#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/base/files.hpp"
#include "mpitwin/calibrate/calibrate.hpp"
#include "mpitwin/cli/running.hpp"
#include "mpitwin/compare/replay.hpp"
#include "mpitwin/compare/summary.hpp"
#include "mpitwin/launch/job.hpp"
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

/// Two ranks a host measure the path within a host too.
bool hosts_take_two_ranks(const std::string& layout, const launch::Options& options) {
  std::vector<launch::Candidate> hosts;
  if (options.backend != launch::Backend::mpi || !options.hostfile.empty()) {
    hosts = launch::candidates_in(
        topology::load(options.hostfile.empty() ? layout : options.hostfile), true);
  } else if (launch::slurm::in_allocation()) {
    hosts = launch::slurm::allocated_hosts();
  }
  return hosts.size() < 2 || std::ranges::min(hosts, {}, &launch::Candidate::slots).slots >= 2;
}

results::Result measure_for_twin(const scenario::Scenario& scenario, const launch::Options& options,
                                 const std::string& path) {
  results::Result result = launch::run(scenario, options);
  save_or_fail(result, path);
  return result;
}

ExitStatus make_twin(const TwinArguments& arguments) {
  const launch::Options options = arguments.launch.options();
  if (!(arguments.tolerance >= 0)) throw InputError("--tolerance is a percentage, not below 0");
  launch::rank_program(options);
  launch::simulator_program();
  make_directory(arguments.out);
  const auto in_out = [&arguments](const char* name) { return arguments.out + '/' + name; };

  const std::string layout = layout_for_twin(arguments, options.backend);
  std::vector<std::string> overrides = arguments.changes.overrides();
  overrides.insert(overrides.begin(), {"platform=" + layout, "launches=3",
                                       hosts_take_two_ranks(layout, options) ? "ranks_per_host=2"
                                                                             : "ranks_per_host=1"});
  const auto load = [&overrides](const std::string& own, const char* shipped) {
    return scenario::load(own.empty() ? launch::shipped_file(shipped) : own, overrides);
  };
  const scenario::Scenario to_fit = load(arguments.calibration, "scenarios/calibration.toml");
  scenario::Scenario to_check = load(arguments.validation, "scenarios/validation.toml");
  to_check.seed = launch::launch_seed(to_check.seed, limits::launches);

  fmt::print(stderr, "Measuring for calibration\n");
  const results::Result fitted = measure_for_twin(to_fit, options, in_out("calibration.json"));
  const calibrate::Calibration calibration =
      calibrate::fit({{in_out("calibration.json"), fitted}},
                     layout.empty() ? std::nullopt : std::optional(topology::load(layout)));
  write_file(in_out("twin.xml"), topology::to_simgrid_xml(calibration.platform));
  fmt::print("{}\n", calibrate::summary_text(calibration));
  std::fflush(stdout);

  fmt::print(stderr, "Measuring afresh, on other sizes and patterns\n");
  const std::vector<std::string>& hosts = fitted.provenance.hosts;
  if (arguments.validation.empty() && std::set(hosts.begin(), hosts.end()).size() == 1) {
    std::erase_if(to_check.kernels, [](const auto& kernel) { return kernel.name == "collective"; });
  }
  const results::Result fresh = measure_for_twin(to_check, options, in_out("validation.json"));
  const compare::Comparison comparison =
      compare::validate(fresh, in_out("twin.xml"), {.tolerance = arguments.tolerance / 100},
                        {.on_progress = show_progress});
  show_progress("");
  write_file(in_out("report.html"), report::to_html({.title = "mpitwin twin",
                                                     .comparison = comparison,
                                                     .platform = in_out("twin.xml")}));
  fmt::print("{}Twin:   {}\nReport: {}\n", compare::summary_text(comparison), in_out("twin.xml"),
             in_out("report.html"));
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
