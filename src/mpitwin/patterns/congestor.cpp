#include "mpitwin/patterns/congestor.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/comm/window.hpp"

namespace mpitwin::patterns {
namespace congestors {
namespace {

/// Counts one rank's bursts, and talks to its caller.
class Meter {
 public:
  Meter(const CongestorControl& control, int warm_up) : control_(control), warm_up_(warm_up) {}

  void count_burst(Bytes bytes) {
    if (!at_full_load_) {
      if (--warm_up_ <= 0) reach_full_load();
    } else if (!stopping_) {
      moved_ = {moved_.bytes + bytes, MPI_Wtime() - began_};
      stopping_ = control_.should_stop();
    }
  }

  void reach_full_load() {
    if (at_full_load_) return;
    at_full_load_ = true;
    control_.at_full_load();
    began_ = MPI_Wtime();
  }

  bool stopping() const { return stopping_; }
  Throughput moved() const { return moved_.bytes > 0 ? moved_ : Throughput{}; }

 private:
  const CongestorControl& control_;
  int warm_up_;
  bool at_full_load_ = false;
  bool stopping_ = false;
  double began_ = 0;
  Throughput moved_;
};

/// The messages of one burst, which lie side by side in memory.
struct BurstShape {
  explicit BurstShape(const CongestorOptions& options)
      : bytes(options.size * at(options.window)),
        messages(options.fuse_window ? 1 : options.window),
        length(static_cast<int>(bytes / at(messages))) {}

  std::size_t offset(int message) const { return at(message) * at(length); }

  Bytes bytes;
  int messages;
  int length;
};

/// Bursts from or to one peer. A burst's closing message is synchronous, which keeps the sender
/// from running ahead, and its tag says whether the sender wants to stop: so ending the load costs
/// no collective, which would leave gaps in it.
class Stream {
 public:
  Stream(const BurstShape& shape, std::byte* memory, MPI_Comm comm)
      : shape_(shape), memory_(memory), comm_(comm), body_(at(shape.messages - 1)) {}

  /// Both return the request of the closing message, to be waited for before `finish_body`.
  MPI_Request send(int peer, bool is_last) {
    for (int i = 0; i < count_of(body_); ++i) {
      MPI_Isend(message(i), shape_.length, MPI_BYTE, peer, more_tag, comm_, &body_[at(i)]);
    }
    MPI_Request closing = MPI_REQUEST_NULL;
    MPI_Issend(message(count_of(body_)), shape_.length, MPI_BYTE, peer,
               is_last ? last_tag : more_tag, comm_, &closing);
    return closing;
  }
  MPI_Request receive(int peer) {
    for (int i = 0; i < count_of(body_); ++i) {
      MPI_Irecv(message(i), shape_.length, MPI_BYTE, peer, more_tag, comm_, &body_[at(i)]);
    }
    MPI_Request closing = MPI_REQUEST_NULL;
    MPI_Irecv(message(count_of(body_)), shape_.length, MPI_BYTE, peer, MPI_ANY_TAG, comm_,
              &closing);
    return closing;
  }

  void finish_body() {
    if (!body_.empty()) MPI_Waitall(count_of(body_), body_.data(), MPI_STATUSES_IGNORE);
  }

  static bool was_last(const MPI_Status& received) { return received.MPI_TAG == last_tag; }

 private:
  static constexpr int more_tag = 0;
  static constexpr int last_tag = 1;

  std::byte* message(int index) const { return memory_ + shape_.offset(index); }

  BurstShape shape_;
  std::byte* memory_;
  MPI_Comm comm_;
  std::vector<MPI_Request> body_;
};

/// One rank's part in each pattern.
class Member {
 public:
  Member(const CongestorOptions& options, Meter& meter, MPI_Comm comm)
      : options_(options),
        shape_(options),
        meter_(meter),
        comm_(comm),
        rank_(comm::rank_in(comm)),
        ranks_(comm::size_of(comm)),
        hub_(ranks_ - 1) {
    const Bytes bytes = congestor_memory(options, rank_ == hub_ ? ranks_ : 2);
    if (comm::capabilities().one_address_space && options.pattern != CongestorPattern::allreduce) {
      memory_ = comm::folded_memory(bytes);
    } else {
      storage_.resize(bytes);
      memory_ = storage_;
    }
  }

  void run() {
    switch (options_.pattern) {
      case CongestorPattern::alltoall:
        return exchange_pairwise();
      case CongestorPattern::incast:
        return stream_with_hub(rank_ != hub_);
      case CongestorPattern::broadcast:
        return stream_with_hub(rank_ == hub_);
      case CongestorPattern::put_incast:
      case CongestorPattern::get_broadcast:
        return access_hub();
      case CongestorPattern::allreduce:
        return reduce();
    }
  }

 private:
  /// In a round each rank hears from all others, so all reach the same verdict on stopping.
  void exchange_pairwise() {
    Stream in(shape_, memory_.data(), comm_);
    Stream out(shape_, memory_.data() + shape_.bytes, comm_);
    for (bool anyone_stops = false; !anyone_stops;) {
      const bool is_last = meter_.stopping();
      anyone_stops = is_last;
      for (int shift = 1; shift < ranks_; ++shift) {
        MPI_Request received = in.receive((rank_ + ranks_ - shift) % ranks_);
        MPI_Request sent = out.send((rank_ + shift) % ranks_, is_last);
        MPI_Status status;
        MPI_Wait(&received, &status);
        MPI_Wait(&sent, MPI_STATUS_IGNORE);
        in.finish_body();
        out.finish_body();
        anyone_stops = anyone_stops || Stream::was_last(status);
        meter_.count_burst(shape_.bytes);
      }
    }
  }

  /// Each stream runs at its own pace, until its sender ends it.
  void stream_with_hub(bool sends) {
    struct Open {
      Stream stream;
      int peer;
      bool sent_last = false;
    };
    // In the order of posting: MPI_Waitany favours the first, and must starve none.
    std::vector<Open> open;
    std::vector<MPI_Request> closing;
    const auto post = [&](Open next) {
      next.sent_last = meter_.stopping();
      closing.push_back(sends ? next.stream.send(next.peer, next.sent_last)
                              : next.stream.receive(next.peer));
      open.push_back(std::move(next));
    };
    const bool is_hub = rank_ == hub_;
    for (int i = 0; i < (is_hub ? ranks_ - 1 : 1); ++i) {
      post({Stream(shape_, memory_.data() + at(i) * shape_.bytes, comm_), is_hub ? i : hub_});
    }

    while (!open.empty()) {
      int index = 0;
      MPI_Status status;
      MPI_Waitany(count_of(closing), closing.data(), &index, &status);
      Open done = std::move(open[at(index)]);
      open.erase(open.begin() + index);
      closing.erase(closing.begin() + index);
      done.stream.finish_body();
      meter_.count_burst(is_hub ? 0 : shape_.bytes);
      if (!(sends ? done.sent_last : Stream::was_last(status))) post(std::move(done));
    }
  }

  void access_hub() {
    const comm::Window window(memory_, comm_);
    if (rank_ == hub_) meter_.reach_full_load();
    while (rank_ != hub_ && !meter_.stopping()) {
      for (int i = 0; i < shape_.messages; ++i) {
        std::byte* const here = memory_.data() + shape_.offset(i);
        const auto there = static_cast<MPI_Aint>(at(rank_) * shape_.bytes + shape_.offset(i));
        const int length = shape_.length;
        if (options_.pattern == CongestorPattern::put_incast) {
          MPI_Put(here, length, MPI_BYTE, hub_, there, length, MPI_BYTE, window.get());
        } else {
          MPI_Get(here, length, MPI_BYTE, hub_, there, length, MPI_BYTE, window.get());
        }
      }
      MPI_Win_flush(hub_, window.get());
      meter_.count_burst(shape_.bytes);
    }
    // Waiting inside MPI, the hub also serves libraries that need the target's help.
    MPI_Barrier(comm_);
  }

  /// The first byte carries the wish to stop.
  void reduce() {
    while (memory_[0] == std::byte{0}) {
      memory_[0] = static_cast<std::byte>(meter_.stopping());
      MPI_Allreduce(MPI_IN_PLACE, memory_.data(), static_cast<int>(options_.size),
                    MPI_UNSIGNED_CHAR, MPI_MAX, comm_);
      meter_.count_burst(options_.size);
    }
  }

  const CongestorOptions& options_;
  BurstShape shape_;
  Meter& meter_;
  MPI_Comm comm_;
  int rank_;
  int ranks_;
  int hub_;
  std::vector<std::byte> storage_;
  std::span<std::byte> memory_;
};

}  // namespace
}  // namespace congestors

Bytes congestor_memory(const CongestorOptions& options, int ranks) {
  if (options.pattern == CongestorPattern::allreduce) return options.size;
  const int bursts = options.pattern == CongestorPattern::alltoall ? 2 : ranks - 1;
  return options.size * at(options.window) * at(bursts);
}

Throughput congest(const CongestorOptions& options, const CongestorControl& control,
                   MPI_Comm comm) {
  if (options.size < 1 || options.window < 1 ||
      options.size > limits::message_bytes / at(options.window)) {
    throw InputError("a congestor's burst, its size times its window, must hold from 1 B to " +
                     format_bytes(limits::message_bytes));
  }
  congestors::Meter meter(control, options.warm_up);
  if (comm::size_of(comm) > 1) {
    const comm::OwnedComm own = comm::OwnedComm::duplicate(comm);
    congestors::Member(options, meter, own.get()).run();
  }
  meter.reach_full_load();
  return meter.moved();
}

}  // namespace mpitwin::patterns
