#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/error.hpp"

namespace CLI {
class App;
}

namespace mpitwin::cli {

/// One command's arguments. This keeps CLI11, which is slow to compile, in a single file.
/// A name is "--flag" for an option and "NAME" for a positional argument. The targets must live as
/// long as the action, so a command keeps them in a shared_ptr that its action captures.
class Command {
 public:
  using Action = std::function<ExitStatus()>;

  Command(CLI::App& app, Action& chosen) : app_(&app), chosen_(&chosen) {}

  /// `example` is a whole command line, shown in `--help`.
  Command subcommand(const std::string& name, const std::string& summary,
                     const std::string& example);

  /// For std::string, int, double, std::optional of int, double or std::int64_t, and
  /// std::vector<std::string>. A vector option takes one value each time it is given.
  template <class Target>
  Command& optional(const std::string& name, Target& target, const std::string& help);
  template <class Target>
  Command& required(const std::string& name, Target& target, const std::string& help);
  Command& flag(const std::string& name, bool& target, const std::string& help);

  /// What to do if this is the command given. InputError exits 2, any other exception 3.
  void action(Action action);
  template <class Arguments>
  void action(ExitStatus (*perform)(const Arguments&), const std::shared_ptr<Arguments>& given) {
    action([perform, given] { return perform(*given); });
  }

 private:
  CLI::App* app_;
  Action* chosen_;
};

/// Parses the command line against the commands that `declare` adds, and runs the one chosen.
int dispatch(int argc, char** argv, const std::function<void(Command&)>& declare);

}  // namespace mpitwin::cli
