#include "mpitwin/studies/exec/exec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "mpitwin/base/this_process.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/running.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::cli {
namespace {

/// The fewest whose range holds the median with 95% confidence.
constexpr int simulated_exec_launches = 6;

struct ExecArguments {
  std::vector<std::string> program;
  std::string out;
  std::optional<double> timeout;
  bool no_compute = false;
  std::vector<std::string> simulator_settings;
  LaunchArguments launch;
  ScenarioArguments changes;
};

scenario::Scenario exec_scenario(const ExecArguments& arguments, launch::Options& options) {
  std::vector<std::string> overrides = arguments.changes.overrides(options);
  if (options.backend == launch::Backend::sim)
    overrides.insert(overrides.begin(), fmt::format("launches={}", simulated_exec_launches));
  if (arguments.timeout) overrides.push_back(fmt::format("timeout={}", *arguments.timeout));
  scenario::Scenario scenario = scenario::parse("[[kernel]]\nname = 'exec'", "exec", overrides);
  if (const auto& strays = scenario.kernels.front().settings.values; !strays.empty()) {
    throw InputError(
        fmt::format("exec has no setting '{}'; it takes ranks_per_host, placement, hosts, bind, "
                    "fault.KEY and the platform's edits",
                    strays.begin()->first));
  }
  return scenario;
}

/// The option parser would read an argument such as "[a,b]" as a list of two.
std::vector<std::string> program_as_typed(const ExecArguments& arguments) {
  const std::vector<std::string> line = own_command_line();
  const auto dashes = std::ranges::find(line, "--");
  if (line.end() - dashes < 2 || dashes[1] != arguments.program.front()) return arguments.program;
  return {dashes + 1, line.end()};
}

std::function<void(std::string_view)> echo_to(std::FILE* stream) {
  return [stream](std::string_view line) {
    show_progress("");
    fmt::print(stream, "{}\n", line);
    std::fflush(stream);
  };
}

ExitStatus exec_program(const ExecArguments& arguments) {
  launch::Options options = arguments.launch.options();
  const scenario::Scenario scenario = exec_scenario(arguments, options);
  if (!arguments.out.empty())
    require_output(arguments.out, {arguments.program.front(), scenario.platform, options.hostfile});

  results::Result result = exec::run({.words = program_as_typed(arguments),
                                      .computes = !arguments.no_compute,
                                      .simulator_settings = arguments.simulator_settings,
                                      .on_output = echo_to(stdout),
                                      .on_error = echo_to(stderr)},
                                     scenario, options);
  show_progress("");
  if (!arguments.out.empty()) save_or_fail(result, arguments.out);
  if (!result.is_complete()) throw RunError(result.failure);
  for (const results::Note& note : result.notes) fmt::print(stderr, "{}", results::note_line(note));
  fmt::print("{}\n", exec::conclusion(result));
  return exit_done;
}

}  // namespace

void add_exec(Command& root) {
  auto arguments = std::make_shared<ExecArguments>();
  Command command = root.subcommand("exec", "Time your own MPI program, on a twin or for real",
                                    "mpitwin exec --platform twin.xml --ranks 8 -- ./halo 100");
  command.required("PROGRAM", arguments->program, "After --, the program and its arguments")
      .optional("--out", arguments->out, "A result to write, for show and validate")
      .optional("--timeout", arguments->timeout, "Seconds of silence that count as a hang (300)")
      .flag("--no-compute", arguments->no_compute,
            "On sim, count no time between MPI calls, so that a seed repeats exactly")
      .optional("--cfg", arguments->simulator_settings, "On sim, a SimGrid option as NAME:VALUE");
  arguments->launch.add_to(command);
  arguments->changes.add_to(command);
  command.action(exec_program, arguments);
}

}  // namespace mpitwin::cli
