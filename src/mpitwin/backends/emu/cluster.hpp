#pragma once

#include <string>
#include <vector>

#include "mpitwin/backends/emu/protocol.hpp"

/// The two jobs of mpitwin-emu.
namespace mpitwin::emulation {

// Inside a cluster, under names without the spaces at which launchers and the loader split: the
// program that stands in for rsh, and the library that MPICH's ranks need.
inline constexpr std::string_view remote_shell = "/dev/shm/mpitwin/on-host";
inline constexpr std::string_view mpich_preload = "/dev/shm/mpitwin/mpich.so";

/// Builds the network, runs the command, prints a report and returns the command's exit status.
int serve(const Request& request);

/// As rsh does, hands `words` to a shell on the host `alias`. Returns only by throwing.
[[noreturn]] void become_shell_on(const std::string& alias, const std::vector<std::string>& words);

}  // namespace mpitwin::emulation
