#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/programs.hpp"

namespace mpitwin::cli {
namespace {

struct ExecArguments {
  std::vector<std::string> words;
  std::string out;
  ProgramArguments run;
  LaunchArguments launch;
  ScenarioArguments changes;
};

ExitStatus exec_program(const ExecArguments& arguments) {
  launch::Options options = arguments.launch.options();
  exec::Program program = arguments.run.program();
  program.words = program_as_typed(arguments.words);
  const int launches = options.backend == launch::Backend::sim ? simulated_program_launches : 1;
  const scenario::Scenario scenario = exec::read_settings(
      arguments.run.completed(arguments.changes.overrides(options), launches), program);
  if (!arguments.out.empty())
    require_output(arguments.out, {program.words.front(), scenario.platform, options.hostfile});
  results::Result result = exec::run(program, scenario, options);
  tell_of_run(result, arguments.out, stderr);  // standard output is the program's
  return exit_done;
}

}  // namespace

void add_exec(Command& root) {
  auto arguments = std::make_shared<ExecArguments>();
  Command command = root.subcommand("exec", "Time your own MPI program, on a twin or for real",
                                    "mpitwin exec --platform twin.xml --ranks 8 -- ./halo 100");
  command.required("PROGRAM", arguments->words, "After --, the program and its arguments")
      .optional("--out", arguments->out, "A result to write, for show, report and validate");
  arguments->run.add_to(command);
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  command.action(exec_program, arguments);
}

}  // namespace mpitwin::cli
