#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/cli/running.hpp"
#include "mpitwin/studies/exec/exec.hpp"

/// What the commands share that take a user's program or its trace.
namespace mpitwin::cli {

struct ProgramArguments {
  std::optional<double> timeout;
  bool no_compute = false;
  std::vector<std::string> simulator_settings;

  void add_timeout_to(Command& command);
  /// With the timeout.
  void add_to(Command& command);
  /// `settings` with the timeout, and with so many launches unless they say otherwise.
  std::vector<std::string> completed(std::vector<std::string> settings, int launches) const;
  /// It has neither words nor a trace yet, and what it prints is passed on.
  exec::Program program() const;
};

/// The fewest whose range holds the median with 95% confidence.
inline constexpr int simulated_program_launches = 6;

/// The option parser would read an argument such as "[a,b]" as a list of two.
std::vector<std::string> program_as_typed(const std::vector<std::string>& parsed);

/// Saves the result if there is an `out`, and prints its notes, its breakdown on `tables`, and its
/// run time. Throws RunError if it failed.
void tell_of_run(results::Result& result, const std::string& out, std::FILE* tables);

}  // namespace mpitwin::cli
