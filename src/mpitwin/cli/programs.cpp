#include "mpitwin/cli/programs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/this_process.hpp"
#include "mpitwin/results/breakdown.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::cli {
namespace {

std::function<void(std::string_view)> echo_to(std::FILE* stream) {
  return [stream](std::string_view line) {
    show_progress("");
    fmt::print(stream, "{}\n", line);
    std::fflush(stream);
  };
}

}  // namespace

void ProgramArguments::add_timeout_to(Command& command) {
  command.optional("--timeout", timeout, "Seconds of silence that count as a hang (300)");
}

void ProgramArguments::add_to(Command& command) {
  add_timeout_to(command);
  command
      .flag("--no-compute", no_compute,
            "On sim, count no time between MPI calls, so that a seed repeats exactly")
      .optional("--cfg", simulator_settings, "On sim, a SimGrid option as NAME:VALUE");
}

std::vector<std::string> ProgramArguments::completed(std::vector<std::string> settings,
                                                     int launches) const {
  settings.insert(settings.begin(), fmt::format("launches={}", launches));
  if (timeout) settings.push_back(fmt::format("timeout={}", *timeout));
  return settings;
}

exec::Program ProgramArguments::program() const {
  return {.computes = !no_compute,
          .simulator_settings = simulator_settings,
          .on_output = echo_to(stdout),
          .on_error = echo_to(stderr)};
}

std::vector<std::string> program_as_typed(const std::vector<std::string>& parsed) {
  const std::vector<std::string> line = own_command_line();
  const auto dashes = std::ranges::find(line, "--");
  if (line.end() - dashes < 2 || dashes[1] != parsed.front()) return parsed;
  return {dashes + 1, line.end()};
}

void tell_of_run(results::Result& result, const std::string& out, std::FILE* tables) {
  show_progress("");
  if (!out.empty()) save_or_fail(result, out);
  if (!result.is_complete()) throw RunError(result.failure);
  fmt::print(tables, "{}", results::breakdown_text(result));
  std::fflush(tables);
  for (const results::Note& note : result.notes) fmt::print(stderr, "{}", results::note_line(note));
  fmt::print("{}{}\n", exec::slowdown_text(result), exec::conclusion(result));
}

}  // namespace mpitwin::cli
