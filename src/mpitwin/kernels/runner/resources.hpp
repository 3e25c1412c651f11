#pragma once

#include <map>
#include <string>

#include "mpitwin/base/memory_limits.hpp"
#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::runner {

/// Emulated hosts have many names, but one identity.
std::string machine_identity();
/// This machine's identity, memory and CPUs.
std::string describe_machine();

/// The machines of a launch, and whether a kernel fits on them.
class Resources {
 public:
  explicit Resources(bool simulated) : simulated_(simulated) {}

  /// `machine` is the rank's `describe_machine()`, or empty for that of the rank before.
  void add_rank(const std::string& host, const std::string& machine);

  /// Whether simulated ranks should share their payload buffers.
  bool should_fold(const kernels::Prepared& kernel) const;
  /// Throws InputError, at `where`, if a machine has too little memory.
  void require_room(const kernels::Prepared& kernel, const Location& where) const;
  /// A warning if real ranks outnumber a machine's CPUs, or the cores of their seats; or nothing.
  std::string crowding(const std::vector<kernels::Seat>& seats) const;

 private:
  struct Machine {
    std::string host;
    MemoryLimit memory;
    /// Of 0 bytes if there is none.
    MemoryLimit address_space;
    Bytes cpus = 0;
    Bytes ranks = 0;
  };

  bool simulated_;
  std::map<std::string, Machine> machines_;
  std::string latest_;
  std::vector<const Machine*> machine_of_rank_;
};

}  // namespace mpitwin::runner
