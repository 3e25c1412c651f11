#pragma once

#include <string_view>

#include "mpitwin/emulation/protocol.hpp"

namespace mpitwin::emulation {

/// What `device` has sent, from the text of /proc/net/dev. Throws RunError if it is not listed.
Bytes bytes_sent(std::string_view device_table, std::string_view device);

/// What the queue of `device` has dropped, from the output of `tc -s qdisc show`.
std::uint64_t packets_dropped(std::string_view queue_listing, std::string_view device);

}  // namespace mpitwin::emulation
