#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/programs.hpp"

namespace mpitwin::cli {
namespace {

struct ReplayArguments {
  std::string trace;
  std::string out;
  ProgramArguments run;
  ScenarioArguments changes;
};

ExitStatus replay_trace(const ReplayArguments& arguments) {
  launch::Options options = LaunchArguments().options();
  exec::Program program = arguments.run.program();
  const scenario::Scenario scenario = exec::read_settings(
      arguments.run.completed(arguments.changes.overrides(options), simulated_program_launches),
      program);
  if (!arguments.out.empty()) require_output(arguments.out, {arguments.trace, scenario.platform});
  show_progress("reading the trace");
  program.trace = std::make_shared<const trace::Trace>(arguments.trace);
  results::Result result = exec::run(program, scenario, options);
  tell_of_run(result, arguments.out, stdout);
  return exit_done;
}

}  // namespace

void add_replay(Command& root) {
  auto arguments = std::make_shared<ReplayArguments>();
  Command command =
      root.subcommand("replay", "Play a program's trace on a twin, and see where the time goes",
                      "mpitwin replay melt --platform twin.xml --set uplink.bandwidth=0.5x");
  command.required("TRACE", arguments->trace, "An OTF2 trace: its directory, or its .otf2 file")
      .optional("--out", arguments->out, "A result to write, for show, report and validate");
  arguments->run.add_to(command);
  arguments->changes.add_to(command);
  command.action(replay_trace, arguments);
}

}  // namespace mpitwin::cli
