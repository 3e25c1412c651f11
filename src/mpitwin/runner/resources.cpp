#include "mpitwin/runner/resources.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::runner {
namespace {

// The simulator's own memory, as benchmarks/simulation measures it.
constexpr Bytes simulated_rank_bytes = 64 * KiB;
constexpr Bytes simulated_message_bytes = 2 * KiB;
constexpr Bytes most_unfolded = 256 * MiB;
/// SimGrid maps shared memory a mebibyte at a time, and Linux allows 65,530 mappings.
constexpr Bytes most_folded = 16 * GiB;

}  // namespace

std::string describe_machine() {
  return fmt::format("{} {} {}", trim(read_file("/proc/sys/kernel/random/boot_id")),
                     sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                     sysconf(_SC_NPROCESSORS_ONLN));
}

void Resources::add_rank(const std::string& host, const std::string& machine) {
  if (!machine.empty()) {
    const auto words = words_of(machine);
    const auto number = [&words](std::size_t i) {
      return static_cast<Bytes>(parse_integer(words.at(i)).value());
    };
    latest_ = words.at(0);
    machines_.emplace(latest_, Machine{host, number(1), number(2)});
  }
  ++machines_.at(latest_).ranks;
}

bool Resources::should_fold(const kernels::Prepared& kernel) const {
  return simulated_ && kernel.payload_bytes > most_unfolded / machines_.at(latest_).ranks;
}

void Resources::require_room(const kernels::Prepared& kernel, const Location& where) const {
  if (simulated_ && kernel.payload_bytes > most_folded) {
    throw InputError(
        where, fmt::format("a rank needs {} of memory for its buffers, and the simulator's limit "
                           "is {}; use smaller sizes or fewer ranks",
                           format_bytes(kernel.payload_bytes), format_bytes(most_folded)));
  }
  Bytes each = should_fold(kernel) ? 0 : kernel.payload_bytes;
  if (simulated_)
    each += simulated_rank_bytes + at(kernel.messages_in_flight) * simulated_message_bytes;
  for (const auto& [identity, machine] : machines_) {
    if (each <= machine.memory / machine.ranks) continue;
    throw InputError(
        where,
        fmt::format("{} ranks need {} of memory each, and {} has {} in all; use {}", machine.ranks,
                    format_bytes(each), simulated_ ? "this machine" : machine.host,
                    format_bytes(machine.memory),
                    simulated_ ? "fewer ranks, or a pattern in which not all pairs talk at once"
                               : "smaller sizes or fewer ranks"));
  }
}

std::string Resources::crowding() const {
  for (const auto& [identity, machine] : machines_) {
    if (simulated_ || machine.ranks <= machine.cpus) continue;
    return fmt::format("{} ranks share {} CPUs, so short times include waiting for a CPU",
                       machine.ranks, machine.cpus);
  }
  return {};
}

}  // namespace mpitwin::runner
