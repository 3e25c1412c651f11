#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "mpitwin/analysis/compare/summary.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/report/report.hpp"
#include "mpitwin/studies/validate/replay.hpp"

namespace mpitwin::cli {
namespace {

struct ValidateArguments {
  std::string measured;
  std::string simulated;
  std::string platform;
  double tolerance = 100 * compare::Options().tolerance;
  std::string min_size;
  std::string max_size;
  std::vector<std::string> only;
  std::string html;
  bool csv = false;
  bool strict = false;
  importers::Options import;
};

compare::Options comparison_options(const ValidateArguments& arguments) {
  const Bytes least = arguments.min_size.empty() ? 0 : size_argument(arguments.min_size);
  const Bytes most = arguments.max_size.empty() ? std::numeric_limits<Bytes>::max()
                                                : size_argument(arguments.max_size);
  const auto is_judged = [least, most, only = arguments.only](const results::Key& key) {
    const auto names_key = [&key](const std::string& word) {
      return word == key.kernel || word == key.variant || word == key.level || word == key.metric;
    };
    return key.bytes >= least && key.bytes <= most &&
           (only.empty() || std::ranges::any_of(only, names_key));
  };
  return {tolerance_argument(arguments.tolerance), is_judged, arguments.strict};
}

compare::Comparison comparison_for(const ValidateArguments& arguments,
                                   const results::Result& measured) {
  const compare::Options options = comparison_options(arguments);
  if (arguments.simulated.empty())
    return validate::on_platform(measured, arguments.platform, options);
  const results::Result simulated = load_and_warn({arguments.simulated}, arguments.import);
  return compare::compare(measured, simulated, options);
}

ExitStatus validate_measurement(const ValidateArguments& arguments) {
  if (arguments.simulated.empty() == arguments.platform.empty()) {
    throw InputError("give either SIMULATED or --platform TWIN.xml");
  }
  if (!arguments.html.empty())
    require_output(arguments.html, {arguments.measured, arguments.simulated, arguments.platform});
  const compare::Comparison comparison =
      comparison_for(arguments, load_and_warn({arguments.measured}, arguments.import));

  if (!arguments.html.empty()) {
    const std::filesystem::path other = arguments.simulated + arguments.platform;
    const std::string title =
        fmt::format("{} against {}", other.filename().string(),
                    std::filesystem::path(arguments.measured).filename().string());
    write_file(arguments.html, report::to_html({title, comparison, {}, arguments.platform}));
  }
  if (arguments.csv) {
    fmt::print("{}", to_csv(compare::csv_rows(comparison)));
    fmt::print(stderr, "{}\n", compare::headline(comparison));
  } else {
    fmt::print("{}", compare::summary_text(comparison));
  }
  return comparison.verdict == compare::Verdict::holds ? exit_done : exit_no;
}

}  // namespace

void add_validate(Command& root) {
  auto arguments = std::make_shared<ValidateArguments>();
  Command command =
      root.subcommand("validate", "Compare a measurement with a twin, or with another run",
                      "mpitwin validate measured.json --platform twin.xml --html check.html");
  command.required("MEASURED", arguments->measured, "A result, or a file that import reads")
      .optional("SIMULATED", arguments->simulated, "The result to compare it with")
      .optional("--platform", arguments->platform, "Instead, replay the measurement on this twin")
      .optional("--tolerance", arguments->tolerance,
                "Per cent that a median may be off (default 10)")
      .optional("--min-size", arguments->min_size, "Judge only messages of this size or more")
      .optional("--max-size", arguments->max_size, "Judge only messages of this size or less")
      .optional("--only", arguments->only, "Judge only this kernel, variant, level or metric")
      .optional("--html", arguments->html, "Write a page with the histograms overlaid")
      .flag("--csv", arguments->csv, "One row a series, as plain numbers")
      .flag("--strict", arguments->strict, "Ask that every series holds, tails included");
  add_import_flags(command, arguments->import).action(validate_measurement, arguments);
}

}  // namespace mpitwin::cli
