#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/results/json.hpp"

namespace mpitwin::cli {
namespace {

struct ImportArguments {
  std::vector<std::string> files;
  std::string out;
  importers::Options options;
};

ExitStatus import_files(const ImportArguments& arguments) {
  require_output(arguments.out, arguments.files);
  const results::Result result = load_and_warn(arguments.files, arguments.options);
  results::save(result, arguments.out);
  for (const results::Note& note : result.notes) {
    if (note.kind == results::Note::Kind::remark) fmt::print(stderr, "note: {}\n", note.text);
  }
  fmt::print(stderr, "Wrote {} series to {}; {} of them hold averages only.\n",
             result.series.size(), arguments.out,
             std::ranges::count(result.series, true, &results::Series::averages_only));
  return exit_done;
}

}  // namespace

void add_import(Command& root) {
  auto arguments = std::make_shared<ImportArguments>();
  Command command = root.subcommand("import", "Turn other tools' measurements into a result",
                                    "mpitwin import osu_latency.out --out latency.json");
  command
      .required("FILE", arguments->files,
                "Output of a benchmark, such as OSU, IMB, nccl-tests or perftest, or a table")
      .required("--out", arguments->out, "The result to write");
  add_import_flags(command, arguments->options).action(import_files, arguments);
}

}  // namespace mpitwin::cli
