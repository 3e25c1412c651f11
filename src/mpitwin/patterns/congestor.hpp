#pragma once

#include <mpi.h>

#include <functional>

#include "mpitwin/base/units.hpp"
#include "mpitwin/comm/backend.hpp"

namespace mpitwin::patterns {

/// In the patterns with a hub, that is the communicator's last rank.
enum class CongestorPattern {
  /// Each rank sends to all others: at once in a group of up to 8, else to fewer at a time.
  alltoall,
  /// All send to the hub.
  incast,
  /// All write to the hub's memory.
  put_incast,
  /// All read from the hub's memory.
  get_broadcast,
  /// MPI_Allreduce, one at a time: it has no window.
  allreduce,
  /// The hub sends to all.
  broadcast
};

struct CongestorOptions {
  CongestorPattern pattern = CongestorPattern::alltoall;
  /// Of one message.
  Bytes size = 4 * KiB;
  /// A burst is so many messages to one peer. The next follows when the peer has taken them.
  int window = 256;
  /// Sends a burst as one message. A real network delivers the messages of a connection in turn,
  /// so that they weigh as one flow; SimGrid would give each a share of the link for itself.
  bool fuse_window = comm::capabilities().simulated;
  /// The bursts to each concurrent peer after which a rank counts as being at full load.
  int warm_up = 2;
  /// Answers each two-sided burst with a message. A real library does so by itself, and the sender
  /// idles while the answer queues; SimGrid ends a synchronous send without one.
  bool send_receipts = false;
};

struct CongestorControl {
  /// Called once.
  std::function<void()> at_full_load = [] {};
  /// Asked after each further round of bursts, until it says yes. The ranks need not agree on when,
  /// but it must come to say yes on all of them.
  std::function<bool()> should_stop;
};

/// What one rank moved between reaching full load and being told to stop. A hub reports nothing, so
/// that a sum over the ranks counts each byte once.
struct Throughput {
  Bytes bytes = 0;
  double seconds = 0;
};

/// The memory that `congest` needs on the busiest of `ranks`.
Bytes congestor_memory(const CongestorOptions& options, int ranks);

/// Collective over `comm`: loads the network until told to stop, and leaves no message in flight.
/// Throws InputError unless a burst holds between a byte and `limits::message_bytes`.
Throughput congest(const CongestorOptions& options, const CongestorControl& control, MPI_Comm comm);

}  // namespace mpitwin::patterns
