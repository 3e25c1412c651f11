#include "mpitwin/backends/emu/monitor.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "mpitwin/backends/emu/namespaces.hpp"
#include "mpitwin/backends/emu/wiring.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::emulation {
namespace {

/// The nanoseconds for which the cores that this process may use have been idle.
double idle_time() {
  cpu_set_t usable{};
  sched_getaffinity(0, sizeof usable, &usable);
  std::int64_t ticks = 0;
  std::ifstream table("/proc/stat");
  for (std::string line; std::getline(table, line) && line.starts_with("cpu");) {
    const auto words = words_of(line);  // cpuN user nice system idle iowait
    const auto core = parse_integer(words.at(0).substr(3));
    if (core && CPU_ISSET(static_cast<std::size_t>(*core), &usable))
      ticks += parse_integer(words.at(4)).value_or(0) + parse_integer(words.at(5)).value_or(0);
  }
  return 1e9 * static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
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
  table.clear();
  std::string text;
  std::getline(table.seekg(0), text, '\0');
  return bytes_sent(text, device);
}

CpuUse Monitor::fresh_cpu_use() {
  const double idle = idle_time();
  CpuUse fresh{.idle = idle - std::exchange(idle_, idle)};
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (!parse_integer(entry.path().filename().string())) continue;
    CpuUse now;
    if (!(std::ifstream(entry.path() / "schedstat") >> now.running >> now.waiting >> now.turns))
      continue;
    CpuUse& before = cpu_use_by_process_[entry.path()];
    fresh.running += now.running - before.running;
    fresh.waiting += now.waiting - before.waiting;
    fresh.turns += now.turns - before.turns;
    before = now;
  }
  return fresh;
}

void Monitor::observe(Report& report) {
  const auto now = std::chrono::steady_clock::now();
  const double seconds = std::chrono::duration<double>(now - sampled_).count();
  if (seconds < 0.1) return;
  sampled_ = now;

  Bytes sent = 0;
  for (const int host : hosts_) sent += bytes_sent_by(host, uplink_device);
  const bool starved = is_starved(fresh_cpu_use(), seconds, usable_cores());
  if (sent > sent_) {
    report.samples = samples_;
    report.starved_samples = starved_samples_;
    report.peak_rate = std::max(report.peak_rate, static_cast<double>(sent - sent_) / seconds);
  }
  if (sent_ > 0) {
    ++samples_;
    if (starved) ++starved_samples_;
  }
  sent_ = sent;
}

}  // namespace mpitwin::emulation
