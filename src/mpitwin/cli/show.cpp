#include <fmt/core.h>

#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/results/breakdown.hpp"
#include "mpitwin/results/gpcnet.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::cli {
namespace {

struct ShowArguments {
  std::string result;
  bool csv = false;
  bool gpcnet = false;
  importers::Options import;
};

ExitStatus show(const ShowArguments& arguments) {
  if (arguments.csv && arguments.gpcnet) throw InputError("give --csv or --gpcnet, not both");
  const results::Result result = load_and_warn({arguments.result}, arguments.import);
  if (!arguments.csv) {
    fmt::print("{}",
               arguments.gpcnet ? results::gpcnet_text(result) : results::summary_text(result));
    if (const std::string text = results::breakdown_text(result); !text.empty())
      fmt::print("\n{}", text);
    return exit_done;
  }
  if (!result.is_complete())
    fmt::print(stderr, "mpitwin: this result is partial: {}\n", result.failure);
  fmt::print("{}", to_csv(results::summary_rows(result)));
  return exit_done;
}

}  // namespace

void add_show(Command& root) {
  auto arguments = std::make_shared<ShowArguments>();
  Command command = root.subcommand("show", "Print a result as a table or as CSV",
                                    "mpitwin show result.json --csv");
  command.required("RESULT", arguments->result, "A result, or a file that import reads")
      .flag("--csv", arguments->csv, "One row a series, times in seconds")
      .flag("--gpcnet", arguments->gpcnet, "The congestion tests in GPCNeT's tables");
  add_import_flags(command, arguments->import).action(show, arguments);
}

}  // namespace mpitwin::cli
