#pragma once

#include <chrono>
#include <fstream>
#include <vector>

#include "mpitwin/emulation/protocol.hpp"

namespace mpitwin::emulation {

/// Watches, from inside a cluster, whether the CPUs keep up with its links.
class Monitor {
 public:
  static constexpr std::chrono::milliseconds interval{20};

  /// Visits every node, and leaves this process on the last.
  explicit Monitor(const Network& network);

  /// To be called once an `interval`.
  void sample(Report& report);
  Bytes bytes_sent_by(int node, std::string_view device);

 private:
  using Clock = std::chrono::steady_clock;

  /// Each node's /proc/net/dev.
  std::vector<std::ifstream> device_tables_;
  std::vector<int> hosts_;
  Bytes sent_ = 0;
  bool last_was_active_ = false;
  bool last_was_starved_ = false;
  Clock::time_point period_began_ = Clock::now();
  Bytes sent_before_period_ = 0;
};

}  // namespace mpitwin::emulation
