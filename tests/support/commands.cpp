#include "support/commands.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/error.hpp"
#include "mpitwin/results/json.hpp"

namespace mpitwin::test {

std::string program_path(const std::string& name) { return MPITWIN_PROGRAM_DIR "/" + name; }

bool has_program(const std::string& name) { return std::filesystem::exists(program_path(name)); }

process::Captured mpitwin(std::vector<std::string> arguments,
                          std::map<std::string, std::string> environment) {
  constexpr double silence_limit = 300;
  arguments.insert(arguments.begin(), program_path("mpitwin"));
  return process::capture({std::move(arguments), std::move(environment)}, silence_limit);
}

testing::AssertionResult exits(const process::Captured& command, int status) {
  if (command.exit.status == status && !command.exit.timed_out) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "it " << command.exit.describe() << ", not " << status << ":\n"
         << command.output << command.errors;
}

results::Result run_scenario(const std::string& toml, const std::vector<std::string>& arguments) {
  const Scratch scratch;
  std::vector<std::string> words{"run", scratch.write("scenario.toml", toml), "--out",
                                 scratch.path("result.json")};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const process::Captured run = mpitwin(words);
  if (!run.exit.succeeded())
    throw RunError("mpitwin run " + run.exit.describe() + ": " + run.errors);
  return results::load(scratch.path("result.json"));
}

double median_of(const results::Result& result, const results::Key& key) {
  const results::Series* const series = result.find(key);
  if (series == nullptr) throw RunError("the result lacks " + results::describe(key));
  return series->merged().median();
}

std::string plain_platform(int hosts) {
  return fmt::format(R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="plain" prefix="n" suffix="" radical="0-{}" speed="1Gf" bw="1GBps" lat="10us"/>
</platform>
)",
                     hosts - 1);
}

}  // namespace mpitwin::test
