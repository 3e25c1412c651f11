// Preloaded into mpitwin-sim, this charges each `new` to the simulated rank that calls it, and at
// exit prints the peak of rank 0 and the greatest peak of any other, in bytes.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <simgrid/s4u/Actor.hpp>

namespace {

/// By process id: 0 is the simulator itself, and 1 is rank 0.
struct Accounts {
  static constexpr std::size_t most = 4097;
  std::array<std::size_t, most> held{};
  std::array<std::size_t, most> peak{};

  ~Accounts() {
    std::fprintf(stderr, "heap %zu %zu\n", peak[1],
                 *std::max_element(peak.begin() + 2, peak.end()));
  }
};
constinit Accounts accounts;

struct alignas(std::max_align_t) Receipt {
  std::size_t account;
  std::size_t bytes;
};

/// SMPI counts every pair's messages in one table, which grows on whichever rank happens to run.
bool is_simgrids_table(std::size_t bytes, void* caller) {
  constexpr std::size_t large = 4096;
  Dl_info code;
  return bytes > large && dladdr(caller, &code) != 0 &&
         std::strstr(code.dli_fname, "libsimgrid") != nullptr;
}

void* take(std::size_t bytes, void* caller) {
  const auto* const actor =
      is_simgrids_table(bytes, caller) ? nullptr : simgrid::s4u::Actor::self();
  const auto account = static_cast<std::size_t>(actor == nullptr ? 0 : actor->get_pid());
  auto* const receipt = static_cast<Receipt*>(std::malloc(sizeof(Receipt) + bytes));
  if (receipt == nullptr || account >= Accounts::most) std::abort();
  *receipt = {account, bytes};
  accounts.peak[account] = std::max(accounts.peak[account], accounts.held[account] += bytes);
  return receipt + 1;
}

void give_back(void* memory) {
  if (memory == nullptr) return;
  auto* const receipt = static_cast<Receipt*>(memory) - 1;
  accounts.held[receipt->account] -= receipt->bytes;
  std::free(receipt);
}

}  // namespace

void* operator new(std::size_t bytes) { return take(bytes, __builtin_return_address(0)); }
void* operator new[](std::size_t bytes) { return take(bytes, __builtin_return_address(0)); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return take(bytes, __builtin_return_address(0));
}
void* operator new[](std::size_t bytes, const std::nothrow_t&) noexcept {
  return take(bytes, __builtin_return_address(0));
}
void operator delete(void* memory) noexcept { give_back(memory); }
void operator delete[](void* memory) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t) noexcept { give_back(memory); }
void operator delete[](void* memory, std::size_t) noexcept { give_back(memory); }
