#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace mpitwin {

/// What every mpitwin program exits with.
enum ExitStatus : int { exit_done = 0, exit_no = 1, exit_bad_input = 2, exit_run_failed = 3 };

/// A place in the user's input. Line 0 stands for the whole file.
struct Location {
  std::string file;
  std::size_t line = 0;
};

/// "file:line: message", less what `where` does not know.
std::string located(const Location& where, const std::string& message);

/// The user's input or usage is at fault: exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Location& where, const std::string& message)
      : std::runtime_error(located(where, message)) {}
};

/// The input was fine but the work failed: exit status 3.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mpitwin
