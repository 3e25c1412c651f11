#pragma once

#include <filesystem>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {

#define REQUIRE_PROGRAM(name) \
  if (!::mpitwin::process::find_on_path(name)) GTEST_SKIP() << (name) << " is not installed"

/// A file of tests/programs as a user builds it, once for all tests.
inline std::string built_with(const std::string& compiler, const std::string& source = "user.c") {
  static const Scratch directory;
  std::string program = directory.path(source + " " + compiler + ".bin");
  if (std::filesystem::exists(program)) return program;
  // SimGrid's compiler scripts split their arguments at spaces.
  std::filesystem::copy(
      source_path("tests/programs"), directory.path(),
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::skip_existing);
  const auto built =
      process::capture({{"env", "-C", directory.path(), compiler, source, "-o", "out"}});
  if (!built.exit.succeeded()) throw RunError(compiler + ": " + built.output + built.errors);
  std::filesystem::rename(directory.path("out"), program);
  return program;
}

/// The seconds on the last line of `mpitwin exec`.
inline double run_time_of(const process::Captured& command) {
  if (!command.exit.succeeded()) throw RunError(command.errors);
  return parse_number(words_of(lines_of(trim(command.output)).back()).at(2)).value();
}

}  // namespace mpitwin::test
