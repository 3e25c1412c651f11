#include "mpitwin/backends/sim/collectives/operation.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <simgrid/s4u/Actor.hpp>
#include <vector>

#include "mpitwin/backends/sim/hooks.hpp"
#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/backends/sim/seam/smpi_internals.hpp"
#include "mpitwin/base/index.hpp"

namespace mpitwin::simulator::collectives {
namespace {

using plan::collectives::Extent;
using plan::collectives::Step;
using plan::collectives::Transfer;
using simgrid::smpi::Datatype;
using simgrid::smpi::Request;
using Storage = std::unique_ptr<std::byte[]>;

/// No program can use a negative tag, and SMPI's own lie above this one.
constexpr int blocking_tag = -100'000;
/// As many non-blocking collectives may be under way on a communicator.
constexpr int non_blocking_tags = 4096;

Storage uninitialised(Bytes bytes) { return std::make_unique_for_overwrite<std::byte[]>(bytes); }

/// The messages of one step, ready to start.
struct Exchange {
  Step step;
  /// The sends' bytes, and then the receives'.
  Storage staging;
  std::vector<MPI_Request> requests;
};

/// A rank's working buffer, and what steps do to it.
class Execution {
 public:
  Execution(Operation operation, int tag)
      : operation_(std::move(operation)),
        plan_(plan_for(operation_.call, operation_.choice)),
        seat_(seating().seat_of(operation_.comm->rank())),
        tag_(tag) {
    if (!operation_.has_content) return;
    Bytes size = bytes_of(buffer_for(plan_, seat_));
    for (const Pieces& pieces : {operation_.input, operation_.output}) {
      if (pieces)
        pieces([&](const Piece& piece) {
          size = std::max(size, bytes_of(piece.first) + packed(piece));
        });
    }
    buffer_ = uninitialised(size);
    if (operation_.input)
      operation_.input([this](const Piece& piece) { pack(piece, place_of(piece)); });
  }

  /// SMPI takes a request's rank from the process that makes it, so this is for the caller's own.
  template <class Visit>
  void prepare(const Visit& visit) const {
    for_each_step(plan_, seat_, [&](const Step& step) { visit(exchange_for(step)); });
  }

  void perform(Exchange exchange) {
    std::byte* next = exchange.staging.get();
    if (buffer_) {
      for (const Transfer& send : exchange.step.sends) next = gather(send.extent, next);
    }
    std::vector<MPI_Request>& requests = exchange.requests;
    count_stretched(exchange.step, +1);
    Request::startall(count_of(requests), requests.data());
    Request::waitall(count_of(requests), requests.data(), MPI_STATUSES_IGNORE);
    for (MPI_Request& request : requests) Request::unref(&request);
    count_stretched(exchange.step, -1);
    Count reduced = 0;
    for (const Transfer& receive : exchange.step.receives)
      reduced += receive.combines ? receive.extent.length : 0;
    finish_step(static_cast<double>(bytes_of(reduced)), operation_.correction);
    if (!buffer_) return;

    for (const Transfer& receive : exchange.step.receives) {
      land(receive, receive.peer == seat_ ? own_send_in(exchange) : next);
      next += bytes_of(receive.extent.length);
    }
  }

  void finish() const {
    if (buffer_ && operation_.output)
      operation_.output([this](const Piece& piece) { unpack(place_of(piece), piece); });
  }

 private:
  const plan::collectives::Seating& seating() const { return operation_.call.seating; }
  Bytes bytes_of(Count elements) const {
    return static_cast<Bytes>(elements) * operation_.call.element_bytes;
  }
  std::byte* place_of(const Piece& piece) const { return buffer_.get() + bytes_of(piece.first); }

  void count_stretched(const Step& step, int change) const {
    if (operation_.correction == twin::Stretch{}) return;
    for (const auto* transfers : {&step.sends, &step.receives}) {
      for (const Transfer& transfer : *transfers)
        count_stretched_message(static_cast<double>(bytes_of(transfer.extent.length)),
                                operation_.correction, change);
    }
  }

  static Bytes packed(const Piece& piece) {
    int size = 0;
    PMPI_Type_size(piece.type, &size);
    return at(size) * at(piece.count);
  }
  static void pack(const Piece& piece, std::byte* to) {
    if (const auto bytes = static_cast<int>(packed(piece)))
      Datatype::copy(piece.data, piece.count, piece.type, to, bytes, MPI_BYTE);
  }
  static void unpack(const std::byte* from, const Piece& piece) {
    if (const auto bytes = static_cast<int>(packed(piece)))
      Datatype::copy(from, bytes, MPI_BYTE, const_cast<void*>(piece.data), piece.count, piece.type);
  }

  Exchange exchange_for(const Step& step) const {
    Bytes sent = 0;
    Bytes received = 0;
    for (const Transfer& send : step.sends) sent += bytes_of(send.extent.length);
    for (const Transfer& receive : step.receives) received += bytes_of(receive.extent.length);
    Exchange exchange{step, buffer_ ? uninitialised(sent + received) : nullptr};

    const auto add = [&](const auto& make, const std::vector<Transfer>& transfers, Bytes offset) {
      for (const Transfer& transfer : transfers) {
        const Bytes end = offset + bytes_of(transfer.extent.length);
        bool is_due = transfer.peer != seat_ &&
                      (end > offset || operation_.call.collective == twin::Collective::barrier);
        // SMPI counts a message's bytes in an int.
        for (; is_due; is_due = offset < end) {
          const Bytes bytes = std::min(end - offset, GiB);
          exchange.requests.push_back(
              make(buffer_ ? exchange.staging.get() + offset : nullptr, static_cast<int>(bytes),
                   MPI_BYTE, seating().rank_at(transfer.peer), tag_, operation_.comm));
          offset += bytes;
        }
        offset = end;
      }
    };
    add(Request::irecv_init, step.receives, sent);
    const bool is_lone = step.sends.size() == 1 && step.receives.empty();
    add(is_lone ? Request::send_init : Request::isend_init, step.sends, 0);
    return exchange;
  }

  std::byte* gather(const Extent& extent, std::byte* to) const {
    extent.for_each_stretch([&](Count first, Count length) {
      to = std::copy_n(buffer_.get() + bytes_of(first), bytes_of(length), to);
    });
    return to;
  }

  std::byte* own_send_in(const Exchange& exchange) const {
    std::byte* place = exchange.staging.get();
    for (auto send = exchange.step.sends.begin(); send->peer != seat_; ++send)
      place += bytes_of(send->extent.length);
    return place;
  }

  void land(const Transfer& receive, std::byte* arrived) {
    receive.extent.for_each_stretch([&](Count first, Count length) {
      std::byte* const mine = buffer_.get() + bytes_of(first);
      if (!receive.combines) {
        std::memcpy(mine, arrived, bytes_of(length));
      } else if (receive.peer < seat_) {
        reduce(arrived, mine, static_cast<int>(length), mine);
      } else {
        reduce(mine, arrived, static_cast<int>(length), mine);
      }
      arrived += bytes_of(length);
    });
  }

  /// An operator takes its operands as the caller lays them out, and the buffer holds them packed.
  void reduce(const std::byte* left, const std::byte* right, int count, std::byte* outcome) const {
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    PMPI_Type_get_extent(operation_.type, &lower_bound, &extent);
    const Bytes room = at(count + 1) * std::max(static_cast<Bytes>(extent), bytes_of(1));
    const Storage operands = uninitialised(2 * room);
    const Piece first{operands.get() - lower_bound, count, operation_.type};
    const Piece second{operands.get() + room - lower_bound, count, operation_.type};
    unpack(left, first);
    unpack(right, second);
    operation_.reduction->apply(first.data, const_cast<void*>(second.data), &count,
                                operation_.type);
    pack(second, outcome);
  }

  Operation operation_;
  plan::collectives::Plan plan_;
  int seat_;
  int tag_;
  /// Null without content.
  Storage buffer_;
};

/// Every rank starts a communicator's collectives in the same order, so each can count for itself.
int next_tag_on(MPI_Comm comm) {
  static std::map<std::pair<int, aid_t>, int> started;
  int& count = started[{comm->id(), simgrid::s4u::this_actor::get_pid()}];
  count = count % non_blocking_tags + 1;
  return blocking_tag - count;
}

}  // namespace

int run(Operation operation) {
  Execution execution(std::move(operation), blocking_tag);
  execution.prepare([&execution](Exchange exchange) { execution.perform(std::move(exchange)); });
  execution.finish();
  return MPI_SUCCESS;
}

int start(Operation operation, MPI_Request* request) {
  MPI_Comm comm = operation.comm;
  // The caller may free these as soon as this returns.
  MPI_Datatype type = operation.type;
  MPI_Op reduction = operation.reduction;
  type->ref();
  if (reduction != MPI_OP_NULL) reduction->ref();

  const int tag = next_tag_on(comm);
  const auto execution = std::make_shared<Execution>(std::move(operation), tag);
  const auto exchanges = std::make_shared<std::vector<Exchange>>();
  execution->prepare([&](Exchange exchange) { exchanges->push_back(std::move(exchange)); });
  *request = Request::irecv(nullptr, 0, MPI_BYTE, comm->rank(), tag, comm);
  MPI_Request done = Request::send_init(nullptr, 0, MPI_BYTE, comm->rank(), tag, comm);

  seam::start_actor("collective", [=]() mutable {
    for (Exchange& exchange : *exchanges) execution->perform(std::move(exchange));
    execution->finish();
    Datatype::unref(type);
    if (reduction != MPI_OP_NULL) simgrid::smpi::Op::unref(&reduction);
    Request::startall(1, &done);
    Request::wait(&done, MPI_STATUS_IGNORE);
    Request::unref(&done);
  });
  return MPI_SUCCESS;
}

}  // namespace mpitwin::simulator::collectives
