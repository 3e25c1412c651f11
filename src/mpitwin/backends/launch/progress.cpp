#include "mpitwin/backends/launch/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mpitwin::launch {

std::string rough_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::max(seconds, 1.0));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

std::string progress_line(double share, double elapsed, const std::string& phase) {
  if (share <= 0 || elapsed < 2) return phase;
  // How often a series is repeated is not known beforehand.
  if (share >= 1)
    return fmt::format("{} so far, more than expected; {}", rough_time(elapsed), phase);
  return fmt::format("{}%, about {} left; {}", static_cast<int>(100 * share),
                     rough_time(elapsed * (1 - share) / share), phase);
}

Progress::Progress(std::function<void(const std::string&)> tell, double whole, double done,
                   double elapsed)
    : tell_(std::move(tell)), whole_(whole), done_(done), elapsed_before_(elapsed) {}

double Progress::elapsed() const {
  return elapsed_before_ +
         std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
}

void Progress::begin(const std::string& phase) {
  const std::lock_guard lock(mutex_);
  phase_ = phase;
  tell();
}

void Progress::advance(double work) {
  constexpr double seconds_between_words = 0.25;
  const std::lock_guard lock(mutex_);
  done_ += work;
  if (elapsed() >= told_at_ + seconds_between_words) tell();
}

void Progress::tell() {
  told_at_ = elapsed();
  tell_(progress_line(whole_ > 0 ? done_ / whole_ : 0, told_at_, phase_));
}

}  // namespace mpitwin::launch
