#include "mpitwin/twin/terms/memory.hpp"

#include <algorithm>

namespace mpitwin::twin {

/// As for SimGrid's clock.
constexpr double one_instant = 1e-9;

double Memory::until_drained(topology::HostId host, double now) const {
  const Backlog& backlog = hosts_[at(host)];
  const double wait =
      (now < backlog.latest_arrival + one_instant ? backlog.earlier_end : backlog.end) - now;
  return wait > one_instant ? wait : 0;
}

double Memory::serve(topology::HostId host, double now, double bytes, double alone) {
  auto& [busy_until, latest_arrival, earlier_end] = hosts_[at(host)];
  if (now >= latest_arrival + one_instant) {
    latest_arrival = now;
    earlier_end = busy_until;
  }
  busy_until = std::max(busy_until, now);
  const double backlog = busy_until - now;
  busy_until += bytes / node_.memory_bandwidth;
  // A lone rank takes what was measured of it, even if that is the cache's speed.
  return backlog == 0 ? alone : std::max(alone, busy_until - now);
}

double Memory::copy(topology::HostId host, double now, double bytes, double messages, double alone,
                    double slowness) {
  constexpr double header_and_flag = 128;  // a cache line each
  return serve(host, now, slowness * messages * (bytes + header_and_flag), alone);
}

double Memory::reduce(topology::HostId host, double now, double bytes, double slowness) {
  if (node_.reduce_time == 0) return 0;
  constexpr double of_a_copy = 1.5;  // it reads twice and writes once
  return serve(host, now, slowness * of_a_copy * bytes, slowness * bytes * node_.reduce_time);
}

}  // namespace mpitwin::twin
