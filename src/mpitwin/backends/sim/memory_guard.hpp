#pragma once

/// A simulation that outgrows its memory exits with status 2 and names the limit.
namespace mpitwin::simulator {

/// Covers allocations that fail under `ulimit -v`.
void guard_address_space();

/// Call it often: it ends the simulation before the kernel would kill it, or something else.
void check_resident_memory();

}  // namespace mpitwin::simulator
