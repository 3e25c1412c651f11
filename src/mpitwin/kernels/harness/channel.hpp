#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "mpitwin/base/units.hpp"
#include "mpitwin/comm/team.hpp"

namespace mpitwin::harness {

/// Carries messages between this rank and one peer at a time, who take strict turns.
class Channel {
 public:
  virtual ~Channel() = default;

  /// Both ends call this before their first message.
  virtual void connect(int peer) = 0;
  virtual void send(std::span<const std::byte> message) = 0;
  /// Waits until the peer's next message fills `inbox()`.
  virtual void receive() = 0;
  /// Writing to it is safe before `connect`, and between `receive` and `send`.
  virtual std::span<std::byte> inbox() = 0;
};

// Making and destroying a channel is collective over `world`. All its messages have `bytes`.

/// MPI_Send and MPI_Recv. See Payload for `folded`.
std::unique_ptr<Channel> mpi_channel(const comm::Team& world, Bytes bytes, bool folded);

/// A put into the peer's inbox, a fence, and a put to a counter on which the peer waits.
std::unique_ptr<Channel> shmem_channel(const comm::Team& world, Bytes bytes);
/// Empty if `shmem_channel` works in this program.
std::string why_no_shmem();

}  // namespace mpitwin::harness
