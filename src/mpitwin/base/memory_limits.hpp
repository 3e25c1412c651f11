#pragma once

#include <optional>
#include <string>

#include "mpitwin/base/units.hpp"

/// How much memory this process may take.
namespace mpitwin {

struct MemoryLimit {
  enum class Kind { machine, cgroup, address_space };
  Kind kind = Kind::machine;
  Bytes bytes = 0;

  /// "the address-space limit (ulimit -v) of 4 GiB"
  std::string describe() const;
};

/// The machine's memory or, if that is less, the tightest limit of the cgroups that this process is
/// in. It holds for all of their processes together. `root` is where to find /proc and /sys.
MemoryLimit resident_limit(const std::string& root = "");

/// It holds for each process, and counts memory that was never touched too.
std::optional<MemoryLimit> address_space_limit();

/// The one that makes an allocation fail.
MemoryLimit allocation_limit();

/// How many processes of this one's cgroup the kernel has killed for lack of memory.
Bytes out_of_memory_kills(const std::string& root = "");

}  // namespace mpitwin
