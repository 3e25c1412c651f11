#include "mpitwin/analysis/calibrate/calibrate.hpp"

#include <fmt/core.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/command.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::cli {
namespace {

struct CalibrateArguments {
  std::vector<std::string> inputs;
  std::optional<int> hosts;
  std::string topology;
  std::string out;
  bool no_noise = false;
  ClusterArguments cluster;
  importers::Options import;
};

ExitStatus calibrate_twin(const CalibrateArguments& arguments) {
  calibrate::Options options = arguments.cluster.options();
  options.hosts = arguments.hosts;
  options.noise = !arguments.no_noise;
  require_output(arguments.out, arguments.inputs);
  // A twin may be fitted anew in place, since it keeps its hierarchy.
  if (!arguments.topology.ends_with(".xml")) require_output(arguments.out, {arguments.topology});
  std::vector<calibrate::Input> inputs;
  inputs.reserve(arguments.inputs.size());
  for (const std::string& path : arguments.inputs) {
    inputs.push_back({path, load_and_warn({path}, arguments.import)});
  }
  std::optional<topology::Topology> layout;
  if (!arguments.topology.empty()) layout = topology::load(arguments.topology);

  const calibrate::Calibration calibration = calibrate::fit(inputs, layout, options);
  write_file(arguments.out, topology::to_simgrid_xml(calibration.platform));
  fmt::print("{}", calibrate::summary_text(calibration));
  return exit_done;
}

}  // namespace

void add_calibrate(Command& root) {
  auto arguments = std::make_shared<CalibrateArguments>();
  Command command =
      root.subcommand("calibrate", "Fit a SimGrid twin to measurements",
                      "mpitwin calibrate osu_latency.out --topology topology.conf --out twin.xml");
  command.required("INPUT", arguments->inputs, "Results, or files that import reads")
      .required("--out", arguments->out, "The twin, a SimGrid XML file")
      .optional("--hosts", arguments->hosts,
                "So many hosts under one switch (default: those measured)")
      .optional("--topology", arguments->topology,
                "The cluster's hierarchy, in any topology format")
      .flag("--no-noise", arguments->no_noise, "Give every message its median time");
  arguments->cluster.add_to(command);
  add_import_flags(command, arguments->import).action(calibrate_twin, arguments);
}

}  // namespace mpitwin::cli
