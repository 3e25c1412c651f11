#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::patterns {

/// The messages of one burst, which lie side by side in memory. Fused, they travel as one.
struct BurstShape {
  BurstShape(Bytes size, int window, bool fused)
      : bytes(size * at(window)),
        messages(fused ? 1 : window),
        length(static_cast<int>(bytes / at(messages))) {}

  std::size_t offset(int message) const { return at(message) * at(length); }

  Bytes bytes;
  int messages;
  int length;
};

/// Bursts from or to one peer. A burst's closing message is synchronous, which keeps the sender
/// from running ahead, and its tag says whether the sender wants to stop: so ending the load costs
/// no collective, which would leave gaps in it.
class BurstStream {
 public:
  /// If there is a communicator for `receipts`, a message on it answers each burst.
  BurstStream(const BurstShape& shape, std::byte* memory, MPI_Comm comm,
              MPI_Comm receipts = MPI_COMM_NULL)
      : shape_(shape), memory_(memory), comm_(comm), receipts_(receipts) {}

  /// Both return the request that ends the burst, to be waited for before `finish`.
  MPI_Request send(int peer, bool is_last);
  MPI_Request receive(int peer);
  void finish();

  static bool was_last(const MPI_Status& received);

 private:
  std::byte* message(int index) const { return memory_ + shape_.offset(index); }

  BurstShape shape_;
  std::byte* memory_;
  MPI_Comm comm_;
  MPI_Comm receipts_;
  /// The burst's other requests, and who is owed a receipt for it.
  std::vector<MPI_Request> body_;
  int sender_ = MPI_PROC_NULL;
};

}  // namespace mpitwin::patterns
