#include <fmt/core.h>

#include "mpitwin/cli/command.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::cli {
namespace {

struct ShowArguments {
  std::string result;
  bool csv = false;
};

ExitStatus show(const ShowArguments& arguments) {
  const results::Result result = results::load(arguments.result);
  if (!arguments.csv) {
    fmt::print("{}", results::summary_text(result));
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
  root.subcommand("show", "Print a result as a table or as CSV", "mpitwin show result.json --csv")
      .required("RESULT", arguments->result, "A result")
      .flag("--csv", arguments->csv, "One row a series, times in seconds")
      .action([arguments] { return show(*arguments); });
}

}  // namespace mpitwin::cli
