#include "mpitwin/kernels/runner/watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>

namespace mpitwin::runner {
namespace {

void watch(const std::stop_token& stop, Journal& journal, double timeout) {
  constexpr int looks = 4;
  constexpr double a_year = 3e7;
  const std::chrono::duration<double> interval(std::min(timeout, a_year) / looks);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;

  std::uint64_t seen = journal.beats();
  for (int idle_looks = 0; idle_looks < looks;) {
    never.wait_for(lock, stop, interval, [] { return false; });
    if (stop.stop_requested()) return;
    journal.repeat_phase();
    const std::uint64_t beats = journal.beats();
    idle_looks = beats == seen ? idle_looks + 1 : 0;
    seen = beats;
  }
  journal.fail(fmt::format("hang: no progress for {}, which is the scenario's 'timeout'",
                           format_seconds(timeout)));
}

}  // namespace

Watchdog::Watchdog(Journal& journal, double timeout) : thread_(watch, std::ref(journal), timeout) {}

}  // namespace mpitwin::runner
