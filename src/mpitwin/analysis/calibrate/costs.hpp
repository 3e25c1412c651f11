#pragma once

#include <vector>

#include "mpitwin/analysis/calibrate/curves.hpp"
#include "mpitwin/analysis/calibrate/protocol.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::calibrate {

/// The time of an empty message.
double zero_byte_time(const Curves& curves);

/// What a stream of messages reaches: the rate of one message, unless trains were clearly faster.
double sustained_rate(const Curves& curves);

/// The depth of the token bucket that shapes a path, or 0. Its sign is a message that beats the
/// path's own rate when alone, and does not in a train.
double find_burst(const Curves& curves);

/// A ping-pong gives a bucket half the time to refill, so its time bends at twice the burst. This
/// adds that bend between the measured sizes.
fitting::Curve with_bucket_bend(const Curves& curves, double burst);

/// The network that a level's costs must add up on.
struct Carrier {
  /// Of the route's narrowest link.
  double bandwidth = 0;
  double burst = 0;
  /// Opposite flows share a link already, so crossing must not charge for that again.
  bool half_duplex = false;
  /// SMPI charges MPI_Send and MPI_Recv only below this size.
  Bytes buffered_limit = 0;
  /// What the host's adapter passes of many ranks' messages, by size; null within a host.
  const std::map<Bytes, double>* adapter_rates = nullptr;
};

/// Splits `time` into overheads, transfer and latency. Overheads, gap and exchange time come from
/// `ends`, which may have been measured on another path. In SMPI the parts cannot overlap, so where
/// they exceed the whole, overheads give way.
std::vector<twin::Cost> split_costs(const Curves& path, const Curves& ends, const Carrier& carrier);

}  // namespace mpitwin::calibrate
