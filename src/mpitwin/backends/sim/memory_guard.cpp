#include "mpitwin/backends/sim/memory_guard.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/memory_limits.hpp"

namespace mpitwin::simulator {
namespace {

struct MemoryUse {
  Bytes address_space = 0;
  /// Less what is shared: ranks map the same few pages many times over.
  Bytes resident = 0;
};

/// Allocates nothing.
MemoryUse memory_use() {
  std::array<char, 256> text{};
  const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  const bool is_read = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  if (!is_read) return {};
  char* next = text.data();
  std::array<Bytes, 3> pages{};
  for (Bytes& field : pages) field = std::strtoull(next, &next, 10);
  const auto page = static_cast<Bytes>(sysconf(_SC_PAGESIZE));
  return {pages[0] * page, (pages[1] - pages[2]) * page};
}

/// Its words are ready beforehand, as there may be no memory left for them.
class MemoryBound {
 public:
  MemoryBound(const MemoryLimit& limit, const std::string& advice)
      : bytes_(limit.bytes),
        message_("mpitwin-sim: the simulation needs more than " + limit.describe() + "; " + advice +
                 "\n") {}

  bool is_near(Bytes used) const { return used > bytes_ / 10 * 9; }

  [[noreturn]] void give_up() const {
    std::fputs(message_.c_str(), stderr);
    std::fflush(nullptr);
    std::_Exit(exit_bad_input);
  }

 private:
  Bytes bytes_;
  std::string message_;
};

std::optional<MemoryBound> address_space_bound;

}  // namespace

void guard_address_space() {
  const std::optional<MemoryLimit> limit = address_space_limit();
  if (!limit) return;
  address_space_bound.emplace(*limit,
                              "raise it, use fewer ranks or smaller sizes, or give the ranks of "
                              "exec smaller stacks with --cfg contexts/stack-size:KIB");
  std::set_new_handler([] { address_space_bound->give_up(); });
  seam::on_failed_assertion([] {
    if (errno == ENOMEM || address_space_bound->is_near(memory_use().address_space))
      address_space_bound->give_up();
  });
}

void check_resident_memory() {
  static const MemoryBound bound(resident_limit(), "use fewer ranks or smaller sizes");
  if (bound.is_near(memory_use().resident)) bound.give_up();
}

}  // namespace mpitwin::simulator
