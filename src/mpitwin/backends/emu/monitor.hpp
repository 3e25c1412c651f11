#pragma once

#include <chrono>
#include <fstream>
#include <map>
#include <vector>

#include "mpitwin/backends/emu/counters.hpp"
#include "mpitwin/backends/emu/protocol.hpp"

namespace mpitwin::emulation {

/// Watches, from inside a cluster, whether the CPUs keep up with its ranks and links.
class Monitor {
 public:
  /// Visits every node, and leaves this process on the last.
  explicit Monitor(const Network& network);

  /// To be called often; it samples ten times a second.
  void observe(Report& report);
  Bytes bytes_sent_by(int node, std::string_view device);

 private:
  /// Of all the cluster's processes, since the last call.
  CpuUse fresh_cpu_use();

  /// Each node's /proc/net/dev.
  std::vector<std::ifstream> device_tables_;
  std::vector<int> hosts_;
  std::chrono::steady_clock::time_point sampled_ = std::chrono::steady_clock::now();
  Bytes sent_ = 0;
  std::map<std::string, CpuUse> cpu_use_by_process_;
  double idle_ = 0;
  /// Samples since the first traffic. Those after the last traffic never reach the report, as
  /// starting and ending processes loads the CPUs too.
  int samples_ = 0;
  int starved_samples_ = 0;
};

}  // namespace mpitwin::emulation
