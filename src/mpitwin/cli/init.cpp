#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/cli/command.hpp"
#include "mpitwin/kernels/catalogue.hpp"

namespace mpitwin::cli {
namespace {

/// Every kernel with its keys, commented out.
std::string catalogue_as_comments() {
  std::string text =
      "\n# All kernels, with the defaults that they have on 16 hosts; see `mpitwin kernels`.\n";
  for (const kernels::Kernel& kernel : kernels::catalogue()) {
    text += fmt::format("\n# [[kernel]]   # {}\n# name = \"{}\"\n", kernel.summary, kernel.name);
    for (const auto& [key, type, fallback] : kernels::keys_of(kernel)) {
      if (!fallback.empty()) text += fmt::format("# {} = {}\n", key, fallback);
    }
  }
  return text;
}

ExitStatus write_starter(const std::string& scenario) {
  if (std::filesystem::exists(scenario)) throw InputError({scenario}, "exists; name another file");
  const std::string platform = std::filesystem::path(scenario).replace_filename("two_racks.xml");
  std::string text = read_file(launch::shipped_file("scenarios/starter.toml"));
  constexpr std::string_view shipped_directory = "../platforms/";
  text.erase(text.find(shipped_directory), shipped_directory.size());

  if (!std::filesystem::exists(platform))
    write_file(platform, read_file(launch::shipped_file("platforms/two_racks.xml")));
  write_file(scenario, text + catalogue_as_comments());
  fmt::print(stderr, "Wrote {0}, which uses {1}. Next: mpitwin run {0} --out result.json\n",
             scenario, platform);
  return exit_done;
}

}  // namespace

void add_init(Command& root) {
  auto scenario = std::make_shared<std::string>("scenario.toml");
  root.subcommand("init", "Write a commented scenario, and a platform, to start from",
                  "mpitwin init study.toml")
      .optional("FILE", *scenario, "The scenario to write; by default scenario.toml")
      .optional("--out", *scenario, "The same as FILE")
      .action(write_starter, scenario);
}

}  // namespace mpitwin::cli
