#include <fmt/core.h>

#include "mpitwin/base/text.hpp"
#include "mpitwin/cli/programs.hpp"

namespace mpitwin::cli {
namespace {

struct RecordArguments {
  std::vector<std::string> words;
  std::string out;
  ProgramArguments run;
  LaunchArguments launch{.backend = "mpi"};
  ScenarioArguments changes;
};

/// Reads the trace as replay will, so that its troubles show while the machine is still at hand.
void tell_of_trace(const std::string& anchor, results::Result& result) {
  try {
    const trace::Trace trace(anchor);
    for (const std::string& warning : trace.warnings())
      result.add_note({results::Note::Kind::warning, "", warning});
    fmt::print(stderr, "Recorded {} calls of {} ranks in {}\n", trace.calls(), trace.ranks(),
               anchor);
  } catch (const InputError& error) {
    result.add_note(
        {results::Note::Kind::warning, "",
         fmt::format("the trace is written, but replay will refuse it: {}", error.what())});
  }
}

/// A program may fail after MPI_Finalize, with a trace that is whole.
std::string salvage(const trace::Recording& recording, const exec::Program& program) {
  try {
    if (const int ranks = recording.logs(); ranks > 0)
      return "; its trace is whole, in " + recording.finish(ranks, join(program.words, " "));
  } catch (const RunError&) {  // NOLINT(bugprone-empty-catch): the program's failure says more
  }
  return "; no trace is written";
}

ExitStatus record_program(const RecordArguments& arguments) {
  launch::Options options = arguments.launch.options();
  if (options.backend == launch::Backend::sim)
    throw InputError("record runs the program for real: give --backend mpi or emu");
  exec::Program program = arguments.run.program();
  program.words = program_as_typed(arguments.words);
  const scenario::Scenario scenario = exec::read_settings(
      arguments.run.completed(arguments.changes.overrides(options), 1), program);
  if (scenario.launches != 1) throw InputError("a trace is of one launch");

  const trace::Recording recording(arguments.out);
  program.recording = &recording;
  results::Result result = exec::run(program, scenario, options);
  if (!result.is_complete()) throw RunError(result.failure + salvage(recording, program));
  show_progress("writing the trace");
  const std::string anchor =
      recording.finish(result.series.front().key.ranks, join(program.words, " "));
  show_progress("");
  tell_of_trace(anchor, result);
  tell_of_run(result, "", stderr);
  return exit_done;
}

}  // namespace

void add_record(Command& root) {
  auto arguments = std::make_shared<RecordArguments>();
  Command command = root.subcommand("record", "Run an unmodified MPI program, and keep its trace",
                                    "mpitwin record --ranks 8 --out melt -- lmp -in in.melt");
  command.required("PROGRAM", arguments->words, "After --, the program and its arguments")
      .required("--out", arguments->out,
                "The OTF2 trace: a directory that all hosts share, or NAME.otf2 in one");
  arguments->run.add_timeout_to(command);
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  command.action(record_program, arguments);
}

}  // namespace mpitwin::cli
