#pragma once

#include <string_view>

#include "mpitwin/backends/emu/protocol.hpp"

namespace mpitwin::emulation {

/// What `device` has sent, from the text of /proc/net/dev. Throws RunError if it is not listed.
Bytes bytes_sent(std::string_view device_table, std::string_view device);

/// What the queue of `device` has dropped, from the output of `tc -s qdisc show`.
std::uint64_t packets_dropped(std::string_view queue_listing, std::string_view device);

/// What TCP has sent again, from the text of /proc/net/snmp.
std::uint64_t segments_retransmitted(std::string_view protocol_table);

/// As in /proc/PID/schedstat: nanoseconds on a core and waiting for one, and turns on one.
struct CpuUse {
  double running = 0;
  double waiting = 0;
  double turns = 0;
  /// Nanoseconds in which their cores had nothing to do.
  double idle = 0;
};

/// Whether processes that used this much in `seconds` were held up by the CPUs. Idle ranks poll and
/// yield, so full load means nothing: what tells is a long wait for each turn, or waiting while
/// cores serve other programs.
bool is_starved(const CpuUse& use, double seconds, int cores);

}  // namespace mpitwin::emulation
