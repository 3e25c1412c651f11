#include "mpitwin/cli/command.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>

#include "mpitwin/base/memory_limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/cli/streams.hpp"

namespace mpitwin::cli {
namespace {

template <class Target>
CLI::Option* add_argument(CLI::App& app, const std::string& name, Target& target,
                          const std::string& help) {
  CLI::Option* option = app.add_option(name, target, help);
  if (name.starts_with('-')) option->allow_extra_args(false);
  return option;
}

/// The innermost command named on the line, with the words that lead to it.
const CLI::App& innermost(const CLI::App& app, std::string& path) {
  path += app.get_name();
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app : innermost(*chosen.front(), path += ' ');
}

std::vector<std::string> subcommand_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* sub : app.get_subcommands({})) names.push_back(sub->get_name());
  return names;
}

int refuse_usage(const CLI::App& app, const CLI::ParseError& error) {
  std::string path;
  const CLI::App& command = innermost(app, path);
  const auto names = subcommand_names(command);
  const auto extra = command.remaining();
  if (!names.empty() && !extra.empty()) {
    fmt::print(stderr, "mpitwin: '{}' is not a command; did you mean '{}'?\n", extra.front(),
               nearest(extra.front(), names));
  } else if (!names.empty()) {
    fmt::print(stderr, "mpitwin: name a command: {}\n", join(names, ", "));
  } else {
    fmt::print(stderr, "mpitwin: {}\n", error.what());
  }
  fmt::print(stderr, "See '{} --help'.\n", path);
  return exit_bad_input;
}

/// For the shell's completion: the commands or options that can follow `words`.
int print_completions(const CLI::App& app, const std::vector<std::string>& words) {
  const CLI::App* command = &app;
  for (const std::string& word : words) {
    for (const CLI::App* sub : command->get_subcommands({})) {
      if (sub->get_name() == word) command = sub;
    }
  }
  for (const std::string& name : subcommand_names(*command)) fmt::print("{}\n", name);
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& name : option->get_lnames()) fmt::print("--{}\n", name);
  }
  return exit_done;
}

int perform(const Command::Action& action) {
  try {
    const ExitStatus status = action();
    finish_printing();
    return status;
  } catch (const InputError& error) {
    fmt::print(stderr, "mpitwin: {}\n", error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "mpitwin: this needs more than {}\n", allocation_limit().describe());
    return exit_bad_input;
  } catch (const std::exception& error) {
    fmt::print(stderr, "mpitwin: {}\n", error.what());
    return exit_run_failed;
  }
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& summary,
                            const std::string& example) {
  app_->require_subcommand(1);
  CLI::App* sub = app_->add_subcommand(name, summary);
  sub->require_subcommand(0, 0)->footer("Example:\n  " + example);
  return {*sub, *chosen_};
}

template <class Target>
Command& Command::optional(const std::string& name, Target& target, const std::string& help) {
  add_argument(*app_, name, target, help);
  return *this;
}

template <class Target>
Command& Command::required(const std::string& name, Target& target, const std::string& help) {
  add_argument(*app_, name, target, help)->required();
  return *this;
}

#define MPITWIN_ARGUMENT_TYPE(...)                                                           \
  template Command& Command::optional(const std::string&, __VA_ARGS__&, const std::string&); \
  template Command& Command::required(const std::string&, __VA_ARGS__&, const std::string&)
MPITWIN_ARGUMENT_TYPE(std::string);
MPITWIN_ARGUMENT_TYPE(int);
MPITWIN_ARGUMENT_TYPE(double);
MPITWIN_ARGUMENT_TYPE(std::optional<int>);
MPITWIN_ARGUMENT_TYPE(std::optional<double>);
MPITWIN_ARGUMENT_TYPE(std::optional<std::int64_t>);
MPITWIN_ARGUMENT_TYPE(std::vector<std::string>);

Command& Command::flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag(name, target, help);
  return *this;
}

void Command::action(Action action) {
  app_->callback([chosen = chosen_, action = std::move(action)] { *chosen = action; });
}

int dispatch(int argc, char** argv, const std::function<void(Command&)>& declare) {
  make_printing_harmless();
  CLI::App app("Measure a cluster's interconnect, build a SimGrid twin of it, and ask what if.",
               "mpitwin");
  app.set_version_flag("--version", fmt::format("mpitwin {}", version()));
  Command::Action chosen;
  Command root(app, chosen);
  declare(root);
  app.footer(
      "Exit status: 0 done, 1 the answer is no, 2 bad input or usage, 3 the run failed.\n\n"
      "Example:\n  mpitwin twin --out my-cluster");
  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    return print_completions(app, {argv + 2, argv + argc});
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return error.get_exit_code() == 0 ? app.exit(error) : refuse_usage(app, error);
  }
  return perform(chosen);
}

}  // namespace mpitwin::cli
