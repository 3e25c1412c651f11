#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "mpitwin/base/units.hpp"

/// The seam: all that differs between real MPI (backend.mpi.cpp) and SMPI (backend.smpi.cpp).
namespace mpitwin::comm {

struct Capabilities {
  /// Time is simulated: all ranks read one clock, and computing takes no time unless modelled.
  bool simulated = false;
  /// All ranks live in one process, so a pointer means the same to each.
  bool one_address_space = false;
};
Capabilities capabilities();
/// Whether the simulator knows that an operation on a quiet network always takes the same time.
bool repeats_exactly();
/// On a quiet network: whether mpitwin-sim is to share links by its own, quicker means from now on.
void share_links_quickly(bool wanted);

/// Around MPI_Init and right before MPI_Finalize, in programs that own MPI's lifetime.
void before_init();
void after_init();
void before_finalize();

/// Lets `seconds` pass without using the CPU.
void pause(double seconds);
/// Returns as soon after `MPI_Wtime() == time` as it can.
void pause_until(double time);
/// Says that no other rank needs this one's core, which it then never yields before a deadline.
void keep_core();
/// As `pause_until`, while MPI moves on what it has accepted but not yet delivered.
void idle_until(double time);
/// MPI_Wait for a rank that is not being timed: it sleeps, and leaves the CPU to those that are.
void wait_quietly(MPI_Request& request);

/// Ends the whole job with `status`.
[[noreturn]] void abort_job(int status);
/// Calls `handler` if the back end can tell that no rank will ever proceed.
void on_deadlock(const std::function<void()>& handler);

/// Memory whose content does not matter: all ranks get the same pages, and messages from or to
/// them are timed but not copied. Only where `one_address_space` holds.
std::span<std::byte> folded_memory(Bytes bytes);

/// A barrier that takes no message and no time: `ranks` ranks call this one function object.
/// Only where `one_address_space` holds.
std::function<void()> instant_barrier(int ranks);

/// The library's name and version, and the settings that bear on its timing.
std::string library_version();
std::map<std::string, std::string> library_settings();
/// The algorithm that last ran `collective`, such as "allreduce"; empty
/// where the library does not say.
std::string latest_algorithm(const std::string& collective);

}  // namespace mpitwin::comm
