#include "mpitwin/base/memory_limits.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <vector>

namespace mpitwin {
namespace {

/// The directories of this process's memory cgroup and of those around it, the innermost first.
std::vector<std::filesystem::path> memory_cgroups(const std::string& root) {
  std::vector<std::filesystem::path> directories;
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::size_t path_start = line.find(":/");
    const bool is_version_1 = line.find(":memory:") != line.npos;
    if (path_start == line.npos || !(is_version_1 || line.starts_with("0::"))) continue;
    const std::filesystem::path mount = root + "/sys/fs/cgroup" + (is_version_1 ? "/memory" : "");
    for (std::filesystem::path group = line.substr(path_start + 2);; group = group.parent_path()) {
      directories.push_back(mount / group);
      if (!group.has_relative_path()) break;
    }
  }
  return directories;
}

}  // namespace

std::string MemoryLimit::describe() const {
  constexpr std::array names{"the machine's memory", "the cgroup's memory limit",
                             "the address-space limit (ulimit -v)"};
  return fmt::format("{} of {}", names.at(static_cast<std::size_t>(kind)), format_bytes(bytes));
}

MemoryLimit resident_limit(const std::string& root) {
  MemoryLimit limit{.bytes = static_cast<Bytes>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  for (const std::filesystem::path& group : memory_cgroups(root)) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      Bytes bytes = 0;
      if (std::ifstream(group / name) >> bytes && bytes < limit.bytes)
        limit = {MemoryLimit::Kind::cgroup, bytes};
    }
  }
  return limit;
}

std::optional<MemoryLimit> address_space_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return MemoryLimit{MemoryLimit::Kind::address_space, limit.rlim_cur};
}

MemoryLimit allocation_limit() { return address_space_limit().value_or(resident_limit()); }

Bytes out_of_memory_kills(const std::string& root) {
  for (const std::filesystem::path& group : memory_cgroups(root)) {
    for (const char* name : {"memory.events", "memory.oom_control"}) {
      std::ifstream counters(group / name);
      std::string counter;
      for (Bytes count = 0; counters >> counter >> count;) {
        if (counter == "oom_kill") return count;
      }
    }
  }
  return 0;
}

}  // namespace mpitwin
