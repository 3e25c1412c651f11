#include "mpitwin/emulation/monitor.hpp"

#include <algorithm>
#include <iterator>
#include <thread>

#include "mpitwin/emulation/counters.hpp"
#include "mpitwin/emulation/namespaces.hpp"
#include "mpitwin/emulation/wiring.hpp"

namespace mpitwin::emulation {
namespace {

constexpr std::chrono::milliseconds peak_period{100};
/// A rank that is kept waiting this long lets its window drain, and its link goes idle.
constexpr std::chrono::milliseconds starvation{1};

/// Waiting ranks poll and yield, so the CPUs always look busy. What tells is how long a yield
/// takes.
bool yielding_starves() {
  const auto before = std::chrono::steady_clock::now();
  for (int turn = 0; turn < 2; ++turn) std::this_thread::yield();
  return std::chrono::steady_clock::now() - before > starvation;
}

}  // namespace

Monitor::Monitor(const Network& network) {
  for (const Node& node : network.nodes) {
    enter_node(node.alias);
    if (node.is_host()) hosts_.push_back(count_of(device_tables_));
    device_tables_.emplace_back("/proc/self/net/dev");
  }
}

Bytes Monitor::bytes_sent_by(int node, std::string_view device) {
  std::ifstream& table = device_tables_[at(node)];
  table.seekg(0);
  return bytes_sent(std::string(std::istreambuf_iterator<char>(table), {}), device);
}

void Monitor::sample(Report& report) {
  Bytes sent = 0;
  for (const int host : hosts_) sent += bytes_sent_by(host, uplink_device);
  const auto now = Clock::now();
  if (now - period_began_ >= peak_period) {
    const double seconds = std::chrono::duration<double>(now - period_began_).count();
    report.peak_rate =
        std::max(report.peak_rate, static_cast<double>(sent - sent_before_period_) / seconds);
    period_began_ = now;
    sent_before_period_ = sent;
  }

  // Starting and ending processes loads the CPUs too, so a probe counts only amid traffic.
  const bool active = sent > sent_;
  if (active && last_was_active_) {
    ++report.active_samples;
    if (last_was_starved_) ++report.starved_samples;
  }
  sent_ = sent;
  last_was_active_ = active;
  last_was_starved_ = active && yielding_starves();
}

}  // namespace mpitwin::emulation
