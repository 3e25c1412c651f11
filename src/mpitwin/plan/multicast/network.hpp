#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mpitwin/base/units.hpp"

namespace mpitwin::topology {
class Topology;
}  // namespace mpitwin::topology

namespace mpitwin::plan {

/// How an MPI library moves a stream of chunks, whatever the network.
struct MulticastTransport {
  /// The chunks under way to each peer: enough that a rank that loses its CPU stalls no other.
  int depth = 32;
  /// The receives that are posted before their chunks are due.
  int receives_ahead = 32;
  /// The range that chunk sizes are chosen from. Below it the CPU is the bottleneck; above it the
  /// usual eager limits end, and each chunk waits for a handshake.
  Bytes least_chunk = 8 * KiB;
  Bytes largest_chunk = 32 * KiB;
  /// How many ranks of a host can copy from one at full speed.
  int parallel_copies = 8;
  /// What a send costs its caller where no calibration says.
  double overhead = 1e-7;
  /// Ranks of a host share memory even if the platform declares no loopback link.
  bool shared_memory = true;

  /// SimGrid's. It shares a link among the messages under way where a real network queues them,
  /// so a second chunk would only slow the first.
  static MulticastTransport fluid();
  /// That of a back end, and of the MPI library with this version text.
  static MulticastTransport of(bool is_simulated, const std::string& library);
};

/// What planning knows of the network between the ranks of a communicator. Copies are cheap.
class MulticastNetwork {
 public:
  /// `hosts` are distinct names, and `host_of_rank` points into them. `platform` may be a twin.
  /// If it is null or lacks one of the hosts, they are assumed to share one 100 Gbit/s switch.
  MulticastNetwork(const topology::Topology* platform, const std::vector<std::string>& hosts,
                   const std::vector<int>& host_of_rank, const MulticastTransport& transport = {});

  const MulticastTransport& transport() const;
  /// Where the figures come from, such as "the calibrated twin".
  const std::string& origin() const;

  /// Equal for the ranks of one host. The hosts under any switch have consecutive numbers.
  int host_order(int rank) const;
  /// The switch that the rank's host is cabled to.
  int leaf_of(int rank) const;
  /// The depth of the lowest common switch; more than any depth for ranks of one host.
  int closeness(int a, int b) const;

  /// One direction of one link.
  struct Lane {
    /// Below `lanes()`.
    int id = 0;
    double latency = 0;
    double seconds_per_byte = 0;
    bool is_shared = true;
  };
  int lanes() const;
  void append_route(std::vector<Lane>& route, int from, int to) const;

  /// What a message costs beyond its route's latency and bandwidth.
  struct Surcharge {
    double excess = 0;
    /// How long it delays its sender's next one.
    double overhead = 0;
    /// The seconds of transfer that an idle link forgives, where a token bucket shapes it.
    double credit = 0;
  };
  Surcharge surcharge(int from, int to, Bytes bytes) const;

  /// Of `ranks`, the one that a large message from the first of them takes longest to reach.
  int farthest(const std::vector<int>& ranks) const;

 private:
  struct Facts;
  std::shared_ptr<const Facts> facts_;
};

}  // namespace mpitwin::plan
