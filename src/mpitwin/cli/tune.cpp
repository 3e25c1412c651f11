#include "mpitwin/studies/tune/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/safekeeping.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/running.hpp"
#include "mpitwin/report/report.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/results/tuning_summary.hpp"
#include "mpitwin/studies/tune/rules_file.hpp"

namespace mpitwin::cli {
namespace {

struct TuneArguments {
  std::string trace;
  ScenarioArguments changes;
  std::vector<std::string> ranks;
  std::string library;
  std::string out;
  std::string report;
  std::string result;
  std::string csv;
  LaunchArguments launch;
  std::string cluster;
  bool full_search = false;
};

std::vector<int> rank_counts(const std::vector<std::string>& lists) {
  std::vector<int> counts;
  for (const std::string& list : lists) {
    for (const std::string_view word : split(list, ',')) {
      counts.push_back(parse_count(word, limits::simulated_ranks).value_or(0));
      if (counts.back() >= 2) continue;
      throw InputError(fmt::format("--ranks takes counts from 2 to {}, not '{}'",
                                   limits::simulated_ranks, word));
    }
  }
  return counts;
}

tune::Cluster cluster_of(const TuneArguments& arguments) {
  tune::Cluster cluster{arguments.launch.options(), "", arguments.full_search};
  if (cluster.full_search && cluster.options.backend == launch::Backend::sim)
    throw InputError("--full-search times every algorithm, so it needs --backend mpi or emu");
  if (arguments.cluster.empty()) return cluster;
  if (cluster.options.backend != launch::Backend::emu)
    throw InputError("--cluster names the platform to emulate, so it needs --backend emu");
  cluster.platform = std::filesystem::absolute(launch::find_shipped(arguments.cluster));
  return cluster;
}

void print_tuning(const tune::Tuning& tuning, const std::string& path) {
  const std::vector<Row> rules = results::rules_listing(tuning.findings);
  if (!rules.empty()) fmt::print("{}\n", to_aligned_text(rules));
  fmt::print("{}\n", results::tuning_headline(tuning.findings));
  for (const results::Note& note : tuning.findings.notes) {
    if (note.kind == results::Note::Kind::remark) {
      fmt::print("{}\n", note.text);
    } else {
      fmt::print(stderr, "warning: {}\n", note.text);
    }
  }
  fmt::print("\nFor {} to load them, every host must see the file:\n{}",
             twin::library_family(tuning.library),
             tune::export_lines(tuning.library, std::filesystem::absolute(path)));
}

ExitStatus tune_library(const TuneArguments& arguments) {
  tune::Cluster cluster = cluster_of(arguments);
  const tune::Request request = tune::read_request(arguments.changes.overrides(cluster.options),
                                                   rank_counts(arguments.ranks), arguments.trace);
  std::vector<std::string> taken{arguments.trace, request.job.platform, cluster.platform,
                                 cluster.options.hostfile};
  for (const std::string* out :
       {&arguments.out, &arguments.report, &arguments.result, &arguments.csv}) {
    if (out->empty() && out != &arguments.out) continue;
    require_output(*out, taken);
    if (std::ranges::count(taken, *out) > 0) throw InputError({*out}, "is named for two outputs");
    taken.push_back(*out);
  }

  tune::Tuning tuning = tune::run(request, arguments.library, cluster);
  show_progress("");
  results::Result& findings = tuning.findings;
  findings.provenance.command = own_command_line();
  write_or_rescue(arguments.out, tuning.file);
  if (!arguments.result.empty())
    write_or_rescue(arguments.result, results::to_json(findings) + '\n');
  if (!arguments.csv.empty()) write_or_rescue(arguments.csv, results::tuning_csv(findings));
  if (!arguments.report.empty()) {
    write_file(arguments.report,
               report::to_html({.title = "mpitwin tune", .results = {{"The tuning", findings}}}));
  }
  print_tuning(tuning, arguments.out);
  return exit_done;
}

}  // namespace

void add_tune(Command& root) {
  auto arguments = std::make_shared<TuneArguments>();
  Command command = root.subcommand(
      "tune", "Write rules that make the MPI library's collectives faster",
      "mpitwin tune --platform twin.xml --ranks 64,128 --set ranks_per_host=32 --out rules.conf");
  command
      .optional("TRACE", arguments->trace,
                "A program's trace: study its calls, and predict its gain")
      .required("--platform", arguments->changes.platform, "The twin")
      .optional("--ranks", arguments->ranks, "The rank counts to study, with commas between")
      .required("--out", arguments->out, "The rules to write")
      .optional("--library", arguments->library,
                "openmpi or mpich, or with a version: mpich-4.2 (default: the twin's)")
      .optional("--set", arguments->changes.settings,
                "key=value: ranks_per_host, placement, patterns, sizes, segments, fanouts, "
                "commutative, send_counts, budget, repetitions; or an edit such as bandwidth=0.5x")
      .optional("--report", arguments->report, "An HTML page of every algorithm against size")
      .optional("--csv", arguments->csv, "The same as a table")
      .optional("--result", arguments->result, "The same as a result, for mpitwin report");
  arguments->launch.add_to(command);
  command
      .optional("--cluster", arguments->cluster, "On emu: the platform to emulate, if not the twin")
      .flag("--full-search", arguments->full_search,
            "On mpi or emu, which confirm the close calls: time every algorithm instead")
      .action(tune_library, arguments);
}

}  // namespace mpitwin::cli
