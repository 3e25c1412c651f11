#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace mpitwin::launch {

/// "40 s", "12 min", "2.5 h"
std::string rough_time(double seconds);

/// "40%, about 18 s left; PHASE" once `elapsed` and `share` say enough, and before that the phase.
std::string progress_line(double share, double elapsed, const std::string& phase);

/// Tells how far some work has come and how long the rest will take, by its pace so far.
/// Thread-safe.
class Progress {
 public:
  /// Work is counted in any unit, of which there is about `whole`; `done` took `elapsed` seconds.
  Progress(std::function<void(const std::string&)> tell, double whole, double done, double elapsed);

  void begin(const std::string& phase);
  /// Call it often, if only with 0: it tells a few times a second at most.
  void advance(double work);
  double elapsed() const;

 private:
  void tell();

  std::function<void(const std::string&)> tell_;
  double whole_;
  double done_;
  double elapsed_before_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  double told_at_ = 0;
  std::string phase_ = "start-up";
  std::mutex mutex_;
};

}  // namespace mpitwin::launch
