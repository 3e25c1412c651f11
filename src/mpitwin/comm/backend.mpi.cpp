#include "mpitwin/comm/backend.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/comm/team.hpp"

namespace mpitwin::comm {
namespace {

/// A sleep can overshoot by this much, so the last stretch before a deadline is spun.
constexpr double wake_up_time = 300e-6;
/// Yielding is a system call, which outlasts a short message, so the very last stretch has none.
constexpr double yield_time = 5e-6;

bool has_own_core = false;

}  // namespace

Capabilities capabilities() { return {}; }

bool repeats_exactly() { return false; }

void share_links_quickly(bool /*wanted*/) {}

void before_init() {
#ifdef OPEN_MPI
  constexpr bool built_for_open_mpi = true;
#else
  constexpr bool built_for_open_mpi = false;
#endif
  // Handles are pointers in one family and integers in the other, so any further call would crash.
  const std::string loaded = library_version();
  const bool is_foreign = built_for_open_mpi
                              ? loaded.find("MPICH") != loaded.npos || loaded.starts_with("Intel")
                              : loaded.starts_with("Open MPI");
  if (!is_foreign) return;
  fmt::print(stderr,
             "mpitwin: this program was not built for the library that it loaded, {}; check the "
             "loaded modules, LD_LIBRARY_PATH and LD_PRELOAD\n",
             loaded);
  abort_job(exit_bad_input);
}

void after_init() { prctl(PR_SET_TIMERSLACK, 1000UL); }

void before_finalize() {
  // MPICH 4.0 over UCX's TCP transport hangs in MPI_Finalize while any message is in flight.
  if (!library_version().starts_with("MPICH")) return;
  Team(MPI_COMM_WORLD).barrier();
  MPI_Barrier(MPI_COMM_WORLD);
  pause(0.1);
}

void pause(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

void pause_until(double time) {
  if (!has_own_core) {
    pause(time - MPI_Wtime() - wake_up_time);
    while (MPI_Wtime() < time - yield_time) std::this_thread::yield();
  }
  while (MPI_Wtime() < time) {
  }
}

void keep_core() { has_own_core = true; }

void idle_until(double time) {
  constexpr double nap = 1e-3;
  while (time - MPI_Wtime() > 2 * nap) {
    int ignored = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &ignored, MPI_STATUS_IGNORE);
    pause(nap);
  }
  pause_until(time);
}

void wait_quietly(MPI_Request& request) {
  // Naps grow with the wait, so they delay its end by a tenth at most.
  const double began = MPI_Wtime();
  while (true) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    const double waited = MPI_Wtime() - began;
    if (waited > 200e-6) pause(std::min(waited / 10, 5e-3));
  }
}

void abort_job(int status) {
  // Every launcher ends a job whose rank dies, and unlike MPI_Abort this is safe from any thread.
  std::_Exit(status);
}

void on_deadlock(const std::function<void()>& /*handler*/) {}

std::span<std::byte> folded_memory(Bytes /*bytes*/) {
  throw std::logic_error("real MPI cannot fold memory");
}

std::function<void()> instant_barrier(int /*ranks*/) {
  throw std::logic_error("real ranks cannot meet without messages");
}

std::string library_version() {
  // MPICH's length, in case that is what was loaded in place of the library of our header.
  std::array<char, std::max(MPI_MAX_LIBRARY_VERSION_STRING, 8192) + 1> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const auto words = words_of(lines_of(text.data()).at(0));
  return join({words.begin(), words.end()}, " ");
}

std::map<std::string, std::string> library_settings() { return mpi_tuning_variables(); }

std::string latest_algorithm(const std::string& /*collective*/) { return {}; }

}  // namespace mpitwin::comm
