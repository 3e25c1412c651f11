#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "mpitwin/base/units.hpp"

namespace mpitwin::plan {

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
inline constexpr std::array<std::string_view, 6> congestor_names{
    "alltoall", "incast", "put_incast", "get_broadcast", "allreduce", "broadcast"};

struct CongestorOptions {
  CongestorPattern pattern = CongestorPattern::alltoall;
  /// Of one message.
  Bytes size = 4 * KiB;
  /// A burst is so many messages to one peer. The next follows when the peer has taken them.
  int window = 256;
  /// Sends a burst as one message. A real network delivers the messages of a connection in turn,
  /// so that they weigh as one flow; SimGrid would give each a share of the link for itself.
  /// So by default a simulation does.
  std::optional<bool> fuse_window;
  /// The bursts to each concurrent peer after which a rank counts as being at full load.
  int warm_up = 2;
  /// Answers each two-sided burst with a message. A real library does so by itself, and the sender
  /// idles while the answer queues; SimGrid ends a synchronous send without one.
  bool send_receipts = false;
};

/// To how many peers at a time a rank of an alltoall sends.
int lanes_of_alltoall(int ranks);

/// The memory that the busiest of `ranks` needs.
Bytes congestor_memory(const CongestorOptions& options, int ranks);

}  // namespace mpitwin::plan
