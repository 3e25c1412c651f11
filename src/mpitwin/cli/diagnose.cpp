#include "mpitwin/analysis/diagnose/diagnose.hpp"

#include <fmt/core.h>

#include "mpitwin/analysis/diagnose/json.hpp"
#include "mpitwin/analysis/diagnose/tabulated.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/command.hpp"
#include "mpitwin/report/figures/pair_maps.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::cli {
namespace {

struct DiagnoseArguments {
  std::string result;
  std::string topology;
  std::string since;
  std::string out;
  pair_tables::Options table;
  double percent = 20;
  bool trust_topology = false;
  bool json = false;
};

void print_diagnosis(const diagnose::Diagnosis& diagnosis,
                     const std::vector<diagnose::Change>& changes) {
  for (const std::string& remark : diagnosis.remarks) fmt::print(stderr, "mpitwin: {}\n", remark);
  if (diagnosis.findings.empty()) fmt::print(stderr, "mpitwin: no fault found\n");
  for (const diagnose::Finding& finding : diagnosis.findings) fmt::print("{}\n", describe(finding));
  for (const diagnose::Change& change : changes) fmt::print("{}\n", describe(change));
}

ExitStatus diagnose_result(const DiagnoseArguments& arguments) {
  if (!(arguments.percent >= 1 && arguments.percent <= 1e5))
    throw InputError("--threshold must be from 1 to 100000 percent");
  const diagnose::Options options{1 + arguments.percent / 100, arguments.trust_topology};
  std::optional<topology::Topology> hierarchy;
  if (!arguments.topology.empty()) hierarchy = topology::load(arguments.topology);
  if (!arguments.out.empty()) {
    if (!lower_case(arguments.out).ends_with(".svg"))
      throw InputError("--out draws the heat map, so its name ends in .svg");
    require_output(arguments.out, {arguments.result, arguments.since, arguments.topology});
  }
  const auto diagnosis_of = [&](const std::string& path, const std::string& picture) {
    const auto examine = [&](const auto& measured) {
      diagnose::Diagnosis found;
      try {
        found = diagnose::diagnose(measured, hierarchy, options);
      } catch (const InputError& error) {
        throw InputError({path}, error.what());
      }
      if (!picture.empty())
        write_file(picture, report::draw_pairs(diagnose::surveys_in(measured), found, path));
      return found;
    };
    const std::string text = read_file(path);
    return trim(text).starts_with('{') ? examine(results::from_json(text, path))
                                       : examine(pair_tables::read(text, path, arguments.table));
  };

  const diagnose::Diagnosis diagnosis = diagnosis_of(arguments.result, arguments.out);
  std::vector<diagnose::Change> changes;
  if (!arguments.since.empty())
    changes = changes_since(diagnosis_of(arguments.since, ""), diagnosis, options);
  if (arguments.json) {
    fmt::print("{}\n", to_json(diagnosis, changes));
  } else {
    print_diagnosis(diagnosis, changes);
    if (!arguments.since.empty() && changes.empty())
      fmt::print(stderr, "mpitwin: nothing has changed\n");
  }
  return is_healthy(diagnosis, changes) ? exit_done : exit_no;
}

}  // namespace

void add_diagnose(Command& root) {
  auto arguments = std::make_shared<DiagnoseArguments>();
  root.subcommand("diagnose",
                  "Name the hosts, uplinks and pairs at fault; exits 1 if there are any",
                  "mpitwin diagnose pairs.json --topology topology.conf --since last_week.json")
      .required(
          "RESULT", arguments->result,
          "A result of the kernel pair_latency, or any table of pairs' latencies or bandwidths")
      .optional("--topology", arguments->topology,
                "How the cluster should be cabled; by default the run's platform")
      .optional("--since", arguments->since,
                "An earlier result or table: also say what has changed")
      .optional("--out", arguments->out, "Draw the heat map, as SVG")
      .optional("--unit", arguments->table.units,
                "Of a table's values, if it does not say: us, MB/s or us,MB/s")
      .optional("--column", arguments->table.columns,
                "The heading to take, of a table's several latencies or bandwidths")
      .optional("--threshold", arguments->percent,
                "The least slowdown that counts as a fault, in percent")
      .flag("--trust-topology", arguments->trust_topology,
            "Accept a link that the topology itself rates below its peers")
      .flag("--json", arguments->json, "One JSON document in place of one line a finding")
      .action(diagnose_result, arguments);
}

}  // namespace mpitwin::cli
