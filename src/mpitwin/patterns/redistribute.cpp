#include "mpitwin/patterns/redistribute.hpp"

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"

namespace mpitwin::patterns {
namespace {

/// The messages of one redistribution. A share that is contiguous in a rank's storage travels
/// from or to where it lies; any other is packed.
class ShareExchange {
 public:
  ShareExchange(std::span<const std::byte> source, std::span<std::byte> target,
                std::size_t element_bytes, MPI_Comm comm)
      : source_(source), target_(target), element_bytes_(element_bytes), comm_(comm) {}

  void receive(const plan::Share& share) {
    const std::span<std::byte> place =
        share.is_contiguous() ? stretch_of(target_, share) : new_buffer(share);
    if (!share.is_contiguous()) to_unpack_.emplace_back(&share, place);
    post(MPI_Irecv, place, share.peer);
  }

  void send(const plan::Share& share) { post(MPI_Isend, packed(share), share.peer); }

  void keep(const plan::Share& from, const plan::Share& to) { unpack(packed(from), to); }

  void complete() {
    comm::check(MPI_Waitall(count_of(requests_), requests_.data(), MPI_STATUSES_IGNORE),
                "MPI_Waitall");
    for (const auto& [share, bytes] : to_unpack_) unpack(bytes, *share);
  }

 private:
  template <class Byte>
  std::span<Byte> stretch_of(std::span<Byte> storage, const plan::Share& share) const {
    return storage.subspan(share.stretches.front().offset * element_bytes_,
                           share.elements() * element_bytes_);
  }

  std::span<std::byte> new_buffer(const plan::Share& share) {
    return buffers_.emplace_back(share.elements() * element_bytes_);
  }

  /// Calls `copy(offset in storage, offset when packed, length)`, in bytes, for each stretch.
  template <class Copy>
  void for_each_stretch(const plan::Share& share, const Copy& copy) const {
    std::size_t packed = 0;
    for (const plan::Stretches& pattern : share.stretches) {
      const std::size_t length = pattern.length * element_bytes_;
      for (std::size_t i = 0; i < pattern.count; ++i, packed += length) {
        copy((pattern.offset + i * pattern.stride) * element_bytes_, packed, length);
      }
    }
  }

  std::span<const std::byte> packed(const plan::Share& share) {
    if (share.is_contiguous()) return stretch_of(source_, share);
    const std::span<std::byte> buffer = new_buffer(share);
    for_each_stretch(share, [&](std::size_t stored, std::size_t packed, std::size_t length) {
      std::copy_n(source_.data() + stored, length, buffer.data() + packed);
    });
    return buffer;
  }

  void unpack(std::span<const std::byte> bytes, const plan::Share& share) const {
    for_each_stretch(share, [&](std::size_t stored, std::size_t packed, std::size_t length) {
      std::copy_n(bytes.data() + packed, length, target_.data() + stored);
    });
  }

  template <class Start, class Byte>
  void post(Start start, std::span<Byte> bytes, int peer) {
    for (std::size_t done = 0; done < bytes.size(); done += limits::message_bytes) {
      const auto length = static_cast<int>(std::min(bytes.size() - done, limits::message_bytes));
      start(bytes.data() + done, length, MPI_BYTE, peer, redistribution_tag, comm_,
            &requests_.emplace_back());
    }
  }

  std::span<const std::byte> source_;
  std::span<std::byte> target_;
  std::size_t element_bytes_;
  MPI_Comm comm_;
  std::deque<std::vector<std::byte>> buffers_;
  std::vector<std::pair<const plan::Share*, std::span<const std::byte>>> to_unpack_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

std::uint64_t redistribute(std::span<const std::byte> source, std::span<std::byte> target,
                           std::size_t element_bytes, const Layout& from, const Layout& to,
                           MPI_Comm comm) {
  const int rank = comm::rank_in(comm);
  const plan::Redistribution moves = plan::redistribution(from, to, rank);
  if (std::max(std::ranges::max(from.owners), std::ranges::max(to.owners)) >= comm::size_of(comm)) {
    throw std::invalid_argument("a layout's owner is not a rank of the communicator");
  }
  if (source.size() != from.elements_of(rank) * element_bytes ||
      target.size() != to.elements_of(rank) * element_bytes) {
    throw std::invalid_argument("a buffer's size is not what its layout gives this rank");
  }

  ShareExchange exchange(source, target, element_bytes, comm);
  std::uint64_t sent = 0;
  for (const plan::Share& share : moves.receives) exchange.receive(share);
  for (const plan::Share& share : moves.sends) {
    exchange.send(share);
    sent += share.elements() * element_bytes;
  }
  exchange.keep(moves.kept_from, moves.kept_to);
  exchange.complete();
  return sent;
}

}  // namespace mpitwin::patterns
