#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mpitwin/plan/multicast/shape.hpp"

namespace mpitwin::patterns {

using plan::MulticastAdvice;
using plan::MulticastAlgorithm;

struct MulticastOptions {
  /// Ranks of the communicator, in any order; the root is a member whether listed or not. Left
  /// out, every rank is.
  std::optional<std::vector<int>> members;
  MulticastAlgorithm algorithm = MulticastAlgorithm::automatic;
  /// The largest chunk, and a tree node's children. Zero leaves them to the library.
  Bytes chunk = 0;
  int fan_out = 0;
};

/// What `send` delivers.
struct MulticastMessage {
  int source = 0;
  /// Counts the messages from `source` to this rank, from 0. They arrive in this order.
  std::uint64_t number = 0;
  std::vector<std::byte> bytes;
};

class MulticastEngine;
struct MulticastTransfer;

/// A multicast under way. Its buffer and its Multicaster must outlive it.
class [[nodiscard]] MulticastRequest {
 public:
  MulticastRequest() = default;
  MulticastRequest(MulticastEngine& engine, MulticastTransfer& transfer)
      : engine_(&engine), transfer_(&transfer) {}
  MulticastRequest(MulticastRequest&& other) noexcept;
  MulticastRequest& operator=(MulticastRequest other) noexcept;
  /// Waits, so that the buffer is never freed under MPI.
  ~MulticastRequest();  // NOLINT(bugprone-exception-escape): see its definition

  /// Both advance all of this rank's multicasts. Once this one is done its buffer holds the
  /// root's bytes and may be reused. They throw RunError if MPI fails or sizes did not match.
  void wait();
  bool test();

 private:
  MulticastEngine* engine_ = nullptr;
  MulticastTransfer* transfer_ = nullptr;
};

/// Multicasts from any rank of a communicator to any of its others. Non-members take no part.
/// Members relay chunks, and do so only while inside one of these calls. Use it from one thread
/// at a time. Bad ranks or options throw std::invalid_argument.
class Multicaster {
 public:
  /// Collective over `comm`, which it duplicates so as to share no tag with the application.
  /// Rank 0 reads `platform`, if there is one: a twin, or a topology in any format. A file that
  /// cannot be read throws InputError on every rank.
  explicit Multicaster(MPI_Comm comm, const std::string& platform = "");
  Multicaster(Multicaster&&) noexcept;
  Multicaster& operator=(Multicaster&&) noexcept;
  /// Finishes relaying what has begun to arrive. Destroy it before MPI_Finalize.
  ~Multicaster();

  /// Every member calls these with the same size, root and options, and starts the multicasts of
  /// one root in the same order. Different roots need no order. For a non-member they do nothing.
  void multicast(std::span<std::byte> buffer, int root, const MulticastOptions& options = {});
  MulticastRequest start(std::span<std::byte> buffer, int root,
                         const MulticastOptions& options = {});

  /// From this rank, to members that know nothing of it beforehand and call `receive`.
  void send(std::span<const std::byte> bytes, const MulticastOptions& options = {});
  MulticastRequest start_send(std::span<const std::byte> bytes,
                              const MulticastOptions& options = {});
  MulticastMessage receive(int source = MPI_ANY_SOURCE);
  std::optional<MulticastMessage> try_receive(int source = MPI_ANY_SOURCE);

  /// The plan that such a multicast would follow, and why. Local.
  MulticastAdvice explain(Bytes bytes, int root, const MulticastOptions& options = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mpitwin::patterns
