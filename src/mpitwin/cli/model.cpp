#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/analysis/infer/pair_times.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/tabular.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/platform.hpp"
#include "mpitwin/report/platform_text.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::cli {
namespace {

struct ModelArguments {
  std::string result;
  std::string out;
  std::string format;
  std::string model;
  std::string from;
  std::string to;
  std::string bytes;
  std::vector<std::string> sizes;
  std::string topology;
};

p2p_models::ClusterModel load_cluster_model(const ModelArguments& arguments) {
  return infer::parse_cluster_model(read_file(arguments.result), arguments.result);
}

ExitStatus show_models(const ModelArguments& arguments) {
  std::vector<Row> rows{{"level", "route", "model", "parameters", "median error", "worst error"}};
  for (const p2p_models::RouteModel& route : load_cluster_model(arguments).routes) {
    for (const p2p_models::Fit& fit : route.fits) {
      rows.push_back({route.level, route.variant, fit.name(), fit.parameters(),
                      fmt::format("{:.1f}%", 100 * fit.median_error),
                      fmt::format("{:.1f}%", 100 * fit.worst_error)});
    }
  }
  fmt::print("{}", to_aligned_text(rows));
  return exit_done;
}

ExitStatus predict_time(const ModelArguments& arguments) {
  const auto size = static_cast<double>(size_argument(arguments.bytes));
  const p2p_models::Predictor predictor(load_cluster_model(arguments), lower_case(arguments.model));
  const topology::HostId from = predictor.network().host_named(arguments.from);
  const auto [found, is_own] = predictor.match(from, predictor.network().host_named(arguments.to));
  const p2p_models::RouteModel& route = found->route();
  if (!is_own)
    fmt::print(stderr,
               "mpitwin: no such route was measured; the most similar, under '{}', stands in\n",
               route.level);
  if (size > route.measured.back().bytes ||
      (route.measured.size() == 1 && size < route.measured.back().bytes)) {
    fmt::print(stderr, "mpitwin: this extrapolates from {}\n",
               format_bytes(static_cast<Bytes>(route.measured.back().bytes)));
  }
  fmt::print("{:.9g}\n", found->time(size));
  return exit_done;
}

ExitStatus export_model(const ModelArguments& arguments) {
  require_output(arguments.out, {arguments.result});
  std::string format = lower_case(arguments.format);
  if (format.empty()) {
    const std::string extension =
        lower_case(std::filesystem::path(arguments.out).extension().string());
    format = extension == ".csv" || extension == ".model" ? extension.substr(1) : "text";
  }
  if (format == "model") {
    write_file(arguments.out, p2p_models::to_archive(load_cluster_model(arguments)));
    return exit_done;
  }
  if (format != "text" && format != "csv") throw InputError("--format is text, csv or model");
  const p2p_models::Predictor predictor(load_cluster_model(arguments), lower_case(arguments.model));
  write_file(arguments.out,
             p2p_models::all_pairs_table(
                 predictor, sizes_or(arguments.sizes, {8, 64 * KiB, MiB}),
                 format == "csv" ? p2p_models::TableForm::csv : p2p_models::TableForm::text));
  return exit_done;
}

ExitStatus report_disagreements(const infer::Disagreements& found) {
  for (const std::string& contradiction : found.contradictions)
    fmt::print("contradiction: {}\n", contradiction);
  if (!found.unseen.empty())
    fmt::print("the times do not show these switches of the topology: {}\n",
               join(found.unseen, ", "));
  if (!found.contradictions.empty()) return exit_no;
  fmt::print("the measurements agree with the topology\n");
  return exit_done;
}

ExitStatus infer_topology(const ModelArguments& arguments) {
  if (arguments.out.empty() && arguments.topology.empty())
    throw InputError("give --out for the inferred hierarchy, or --topology to check one");
  if (!arguments.out.empty()) require_output(arguments.out, {arguments.result, arguments.topology});
  const auto [times, are_predicted] =
      infer::parse_pair_times(read_file(arguments.result), arguments.result);
  if (are_predicted) {
    fmt::print(
        stderr,
        "mpitwin: p2p_model measures few pairs and takes the rest from the topology that it was "
        "given; the kernel pair_latency measures all\n");
  }
  const infer::Inference inferred = infer::infer_hierarchy(times);
  infer::Disagreements found;
  if (!arguments.topology.empty())
    found = infer::disagreements(times, inferred, topology::load(arguments.topology));
  if (!arguments.out.empty()) save_topology(inferred.tree, arguments.out, arguments.format);

  fmt::print("{}; the times scatter by {:.1f}% about this tree\n", report::summary(inferred.tree),
             100 * inferred.scatter);
  if (inferred.tree.switches().size() == 1) {
    fmt::print(
        "levels cannot be told apart: no group of hosts is nearer by {:.0f}% and by more than that "
        "scatter\n",
        100 * infer::least_level_gap);
  } else if (inferred.is_root_guessed) {
    fmt::print(
        "the hosts' links or depths are unequal, so the times do not tell the root; it is put at "
        "the centre\n");
  }
  return arguments.topology.empty() ? exit_done : report_disagreements(found);
}

}  // namespace

void add_model(Command& root) {
  auto arguments = std::make_shared<ModelArguments>();
  Command model = root.subcommand("model", "Use point-to-point models, and infer a hierarchy",
                                  "mpitwin model predict models.json node-0 node-7 64KiB");
  const auto add = [&](const char* name, const char* summary, const char* example,
                       const char* input, ExitStatus (*action)(const ModelArguments&)) {
    Command command =
        model.subcommand(name, summary, fmt::format("mpitwin model {} {}", name, example));
    command.required("RESULT", arguments->result, input).action(action, arguments);
    return command;
  };
  const char* const models = "A result of the kernel p2p_model, or a stored model";
  const char* const which = "hockney, loggp, plogp or piecewise (that, or else the best fit)";
  add("show", "Print each model's parameters and fit error", "models.json", models, show_models);
  add("predict", "Print the one-way time between two hosts, in seconds",
      "models.json node-0 node-7 64KiB", models, predict_time)
      .required("A", arguments->from, "A host")
      .required("B", arguments->to, "Another, or the same for two ranks on it")
      .required("BYTES", arguments->bytes, "The message's size")
      .optional("--model", arguments->model, which);
  add("export", "Write the table of all pairs, or store the models", "models.json --out pairs.csv",
      models, export_model)
      .required("--out", arguments->out, "*.csv, *.model (the models themselves), or else text")
      .optional("--format", arguments->format, "text, csv or model, whatever --out is called")
      .optional("--size", arguments->sizes, "The sizes to give times for (8,64KiB,1MiB)")
      .optional("--model", arguments->model, which);
  add("infer", "Recover the hierarchy from the times of pairs", "pairs.json --out topology.conf",
      "A result of the kernel pair_latency, or a table with host_a, host_b and seconds",
      infer_topology)
      .optional("--out", arguments->out, topology_out_help)
      .optional("--format", arguments->format, topology_format_help)
      .optional("--topology", arguments->topology,
                "Say where the times contradict this; exit 1 if they do");
}

}  // namespace mpitwin::cli
