#include "mpitwin/kernels/runner/resources.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::runner {
namespace {

/// SimGrid maps shared memory a mebibyte at a time, and Linux allows 65,530 mappings.
constexpr Bytes most_folded = 16 * GiB;

}  // namespace

std::string machine_identity() {
  return std::string(trim(read_file("/proc/sys/kernel/random/boot_id")));
}

std::string describe_machine() {
  const MemoryLimit memory = resident_limit();
  return fmt::format("{} {} {} {} {}", machine_identity(), static_cast<int>(memory.kind),
                     memory.bytes, address_space_limit().value_or(MemoryLimit()).bytes,
                     sysconf(_SC_NPROCESSORS_ONLN));
}

void Resources::add_rank(const std::string& host, const std::string& machine) {
  if (!machine.empty()) {
    const auto words = words_of(machine);
    const auto number = [&words](std::size_t i) {
      return static_cast<Bytes>(parse_integer(words.at(i)).value());
    };
    latest_ = words.at(0);
    machines_.emplace(latest_, Machine{host,
                                       {static_cast<MemoryLimit::Kind>(number(1)), number(2)},
                                       {MemoryLimit::Kind::address_space, number(3)},
                                       number(4)});
  }
  ++machines_.at(latest_).ranks;
  machine_of_rank_.push_back(&machines_.at(latest_));
}

bool Resources::should_fold(const kernels::Prepared& kernel) const {
  return simulated_ && kernels::should_fold(count_of(machine_of_rank_), kernel.payload_bytes);
}

void Resources::require_room(const kernels::Prepared& kernel, const Location& where) const {
  if (simulated_ && kernel.payload_bytes > most_folded) {
    throw InputError(
        where, fmt::format("a rank needs {} of memory for its buffers, and the simulator's limit "
                           "is {}; use smaller sizes or fewer ranks",
                           format_bytes(kernel.payload_bytes), format_bytes(most_folded)));
  }
  const int all = count_of(machine_of_rank_);
  const Bytes each = simulated_ ? kernel.cost_on_ranks(all).memory / at(all) : kernel.payload_bytes;
  const auto require_within = [&](const MemoryLimit& limit, Bytes ranks, const std::string& host) {
    if (limit.bytes == 0 || each <= limit.bytes / ranks) return;
    throw InputError(
        where,
        fmt::format("{} {} of memory{}, which is more than {}{}; use {}",
                    ranks == 1 ? "a rank needs" : fmt::format("{} ranks need", ranks),
                    format_bytes(each), ranks == 1 ? "" : " each", limit.describe(),
                    simulated_ ? "" : " on " + host,
                    simulated_ ? "fewer ranks, or a pattern in which not all pairs talk at once"
                               : "smaller sizes or fewer ranks"));
  };
  for (const auto& [identity, machine] : machines_) {
    require_within(machine.memory, machine.ranks, machine.host);
    require_within(machine.address_space, simulated_ ? machine.ranks : 1, machine.host);
  }
}

std::string Resources::crowding(const std::vector<kernels::Seat>& seats) const {
  for (const auto& [identity, machine] : machines_) {
    if (simulated_ || machine.ranks <= machine.cpus) continue;
    return fmt::format("{} ranks share {} CPUs, so short times include waiting for a CPU",
                       machine.ranks, machine.cpus);
  }
  std::map<std::pair<const Machine*, std::string>, int> sharers;
  for (std::size_t rank = 0; rank < seats.size(); ++rank) {
    const Machine* const machine = machine_of_rank_[rank];
    if (++sharers[{machine, seats[rank].cores}] <= seats[rank].core_count) continue;
    return fmt::format(
        "ranks share cores, such as core {} of {}, and slow each other; two hardware threads are "
        "not two cores. Ask for whole nodes, or for fewer ranks a host",
        seats[rank].cores, machine->host);
  }
  return {};
}

}  // namespace mpitwin::runner
