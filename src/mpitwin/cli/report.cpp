#include "mpitwin/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mpitwin/base/files.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/report/sweep_table.hpp"
#include "mpitwin/studies/validate/replay.hpp"

namespace mpitwin::cli {
namespace {

struct ReportArguments {
  std::vector<std::string> inputs;
  std::string out;
  report::Contents contents;
  importers::Options import;
};

/// The file's name, or its whole path if another input has that name.
std::string input_name(const std::string& path, const std::vector<std::string>& inputs) {
  const auto name_of = [](const std::filesystem::path& file) { return file.filename().string(); };
  return std::ranges::count(inputs, name_of(path), name_of) > 1 ? path : name_of(path);
}

/// A measurement and a simulation of the same series ask to be compared.
std::optional<compare::Comparison> implied_comparison(
    const std::vector<report::NamedResult>& inputs) {
  if (inputs.size() != 2) return std::nullopt;
  const results::Result* measured = &inputs[0].result;
  const results::Result* simulated = &inputs[1].result;
  if (measured->provenance.backend == "sim") std::swap(measured, simulated);
  if (measured->provenance.backend == "sim" || simulated->provenance.backend != "sim") {
    return std::nullopt;
  }
  try {
    return compare::compare(*measured, *simulated);
  } catch (const InputError&) {
    return std::nullopt;  // they have no series in common
  }
}

/// The platform that a run used, a simulated run's first, if that file can still be read.
std::string platform_of(const std::vector<report::NamedResult>& inputs) {
  std::string found;
  for (const auto& [name, result] : inputs) {
    if (!found.empty() && result.provenance.backend != "sim") continue;
    if (const std::string path = validate::platform_of(result); !path.empty()) found = path;
  }
  return found;
}

ExitStatus write_report(const ReportArguments& arguments) {
  require_output(arguments.out, arguments.inputs);
  require_output(arguments.out, {arguments.contents.platform});
  report::Contents contents = arguments.contents;
  for (const std::string& path : arguments.inputs) {
    if (report::is_sweep(path)) {
      contents.sweeps.push_back(path);
      continue;
    }
    contents.results.push_back(
        {input_name(path, arguments.inputs), load_and_warn({path}, arguments.import)});
  }
  contents.comparison = implied_comparison(contents.results);
  if (contents.platform.empty()) contents.platform = platform_of(contents.results);
  write_file(arguments.out, report::to_html(contents));
  fmt::print(stderr, "Wrote {}\n", arguments.out);
  return exit_done;
}

}  // namespace

void add_report(Command& root) {
  auto arguments = std::make_shared<ReportArguments>();
  Command command =
      root.subcommand("report", "Write results as one self-contained HTML page",
                      "mpitwin report measured.json simulated.json --out report.html");
  command
      .required("RESULT", arguments->inputs,
                "Results, files that import reads, or sweep directories")
      .required("--out", arguments->out, "The page to write")
      .optional("--platform", arguments->contents.platform, "A twin or topology to draw")
      .optional("--title", arguments->contents.title, "The page's title");
  add_import_flags(command, arguments->import).action(write_report, arguments);
}

}  // namespace mpitwin::cli
