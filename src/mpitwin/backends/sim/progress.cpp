#include "mpitwin/backends/sim/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <thread>

#include "mpitwin/backends/sim/memory_guard.hpp"
#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/base/this_process.hpp"

namespace mpitwin::simulator {
namespace {

constexpr double seconds_between_looks = 0.05;
/// A poll costs microseconds of CPU time.
constexpr double seconds_of_a_long_step = 1e-3;

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// What has happened since the last look.
struct Stretch {
  double began = seconds_on(CLOCK_MONOTONIC_COARSE);
  double cpu_before = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  double steps = 0;
  /// A message was sent or has arrived, or a host or rank was made.
  bool has_gained = false;

  bool shows_life() const {
    if (has_gained) return true;
    if (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_before > steps * seconds_of_a_long_step)
      return true;
    return std::ranges::any_of(simgrid::s4u::Engine::get_instance()->get_all_links(),
                               &simgrid::s4u::Link::is_used);
  }
};

Stretch stretch;
std::atomic<bool> has_looked = false;
std::atomic<bool> has_shown_life = false;

/// One step of SimGrid's own can outlast the timeout, as when thousands of messages end at once.
[[noreturn]] void keep_pulse() {
  for (;;) {
    std::this_thread::sleep_for(std::chrono::duration<double>(4 * seconds_between_looks));
    const bool is_in_one_step = !has_looked.exchange(false) && seam::is_in_simgrid();
    if (has_shown_life.exchange(false) || is_in_one_step) pulse();
  }
}

/// Something small was done: a host was made, a rank came back from MPI, or time advanced.
void count_step() {
  ++stretch.steps;
  if (seconds_on(CLOCK_MONOTONIC_COARSE) - stretch.began < seconds_between_looks) return;
  if (stretch.shows_life()) has_shown_life = true;
  has_looked = true;
  check_resident_memory();
  stretch = {};
}

}  // namespace

void watch_progress(const std::string& count_marker) {
  std::thread(keep_pulse).detach();
  const auto gain = [](const auto&...) {
    stretch.has_gained = true;
    count_step();
  };
  seam::on_return_from_mpi(count_step);
  seam::on_send(gain);
  if (!count_marker.empty()) {
    seam::on_send([count_marker, sent = 0LL](const seam::Send&) mutable {
      constexpr int messages_a_line = 10'000;
      if (++sent % messages_a_line == 0) fmt::print(stderr, "{}{}\n", count_marker, sent);
    });
  }
  simgrid::s4u::Host::on_creation_cb(gain);
  simgrid::s4u::Actor::on_creation_cb(gain);
  simgrid::s4u::Link::on_communication_state_change_cb(gain);
  simgrid::s4u::Engine::on_time_advance_cb([](double) { count_step(); });
}

}  // namespace mpitwin::simulator
