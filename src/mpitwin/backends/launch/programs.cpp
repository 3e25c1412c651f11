#include "mpitwin/backends/launch/programs.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/base/error.hpp"

namespace mpitwin::launch {
namespace {

std::string built_program(const char* name, const char* library, const char* packages) {
  if (auto path = process::find_sibling(name)) return *path;
  throw InputError(
      fmt::format("this mpitwin was built without {} ({} is missing); install it (Debian: {}) and "
                  "configure and build again",
                  library, name, packages));
}

std::optional<std::string> find_in_share(const std::string& name) {
  const auto path = process::find_sibling("../share/mpitwin/" + name);
  return path ? std::optional<std::string>(std::filesystem::canonical(*path)) : path;
}

}  // namespace

std::string simulator_program() {
  return built_program("mpitwin-sim", "SimGrid", "libsimgrid-dev");
}

std::string rank_program(const Options& options) {
  if (!options.rank_program.empty()) {
    if (!std::filesystem::exists(options.rank_program))
      throw InputError({options.rank_program}, "no such program");
    return std::filesystem::absolute(options.rank_program);
  }
  return options.backend == Backend::sim
             ? built_program("mpitwin-smpi", "SimGrid", "libsimgrid-dev")
             : built_program("mpitwin-mpi", "MPI", "libopenmpi-dev openmpi-bin");
}

std::string shipped_file(const std::string& name) {
  if (auto path = find_in_share(name)) return *path;
  throw InputError(fmt::format("share/mpitwin/{} is missing from this installation", name));
}

std::string find_shipped(const std::string& path) {
  std::error_code ignored;
  if (path.empty() || std::filesystem::exists(path, ignored)) return path;
  return find_in_share(path).value_or(path);
}

}  // namespace mpitwin::launch
