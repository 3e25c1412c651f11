#include "mpitwin/patterns/congestor.hpp"

#include <algorithm>
#include <deque>
#include <span>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/patterns/bursts.hpp"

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

/// One burst at a time, to or from each of `peers` in turn.
struct Lane {
  BurstStream stream;
  bool sends = false;
  std::deque<int> peers;
  bool counts = true;
  bool sent_last = false;
};

/// One rank's part in each pattern.
class Member {
 public:
  Member(const CongestorOptions& options, Meter& meter, MPI_Comm comm)
      : options_(options),
        shape_(options.size, options.window,
               options.fuse_window.value_or(comm::capabilities().simulated)),
        meter_(meter),
        comm_(comm),
        receipts_(options.send_receipts ? comm::OwnedComm::duplicate(comm) : comm::OwnedComm()),
        rank_(comm::rank_in(comm)),
        ranks_(comm::size_of(comm)),
        hub_(ranks_ - 1) {
    const bool is_spoke = rank_ != hub_ && options.pattern != CongestorPattern::alltoall;
    const Bytes bytes = congestor_memory(options, is_spoke ? 2 : ranks_);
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
        return drive(alltoall_lanes());
      case CongestorPattern::incast:
        return drive(hub_lanes(false));
      case CongestorPattern::broadcast:
        return drive(hub_lanes(true));
      case CongestorPattern::put_incast:
      case CongestorPattern::get_broadcast:
        return access_hub();
      case CongestorPattern::allreduce:
        return reduce();
    }
  }

 private:
  /// In each lane, all ranks send to the rank one of the lane's distances on.
  std::vector<Lane> alltoall_lanes() const {
    const int count = plan::lanes_of_alltoall(ranks_);
    std::vector<Lane> lanes;
    lanes.reserve(at(2 * count));
    for (int lane = 0; lane < 2 * count; ++lane) lanes.push_back({stream_at(lane), lane < count});
    for (int distance = 1; distance < ranks_; ++distance) {
      lanes[at(distance % count)].peers.push_back((rank_ + distance) % ranks_);
      lanes[at(count + distance % count)].peers.push_back((rank_ + ranks_ - distance) % ranks_);
    }
    for (Lane& lane : lanes) lane.counts = lane.sends;
    return lanes;
  }

  std::vector<Lane> hub_lanes(bool hub_sends) const {
    if (rank_ != hub_) return {{stream_at(0), !hub_sends, {hub_}}};
    std::vector<Lane> lanes;
    lanes.reserve(at(hub_));
    for (int peer = 0; peer < hub_; ++peer) lanes.push_back({stream_at(peer), hub_sends, {peer}});
    return lanes;
  }

  BurstStream stream_at(int lane) const {
    return {shape_, memory_.data() + at(lane) * shape_.bytes, comm_, receipts_.get()};
  }

  /// Each lane runs at its own pace, and drops a peer after the burst that its sender marks last.
  void drive(std::vector<Lane> lanes) {
    // The meter hears of a burst from every lane at once, because they tend to finish together.
    const auto counted = std::ranges::count(lanes, true, &Lane::counts);
    const bool reports = options_.pattern == CongestorPattern::alltoall || rank_ != hub_;
    const Bytes reported = reports ? static_cast<Bytes>(counted) * shape_.bytes : 0;

    // In the order of posting: MPI_Waitany favours the first, and must starve none.
    std::vector<Lane*> open;
    std::vector<MPI_Request> closing;
    const auto post = [&](Lane& lane) {
      const int peer = lane.peers.front();
      lane.sent_last = meter_.stopping();
      closing.push_back(lane.sends ? lane.stream.send(peer, lane.sent_last)
                                   : lane.stream.receive(peer));
      open.push_back(&lane);
    };
    for (Lane& lane : lanes) post(lane);

    for (std::ptrdiff_t bursts = 0; !open.empty();) {
      int index = 0;
      MPI_Status status;
      MPI_Waitany(count_of(closing), closing.data(), &index, &status);
      Lane& lane = *open[at(index)];
      open.erase(open.begin() + index);
      closing.erase(closing.begin() + index);
      lane.stream.finish();
      if (lane.counts && ++bursts % counted == 0) meter_.count_burst(reported);
      if (!(lane.sends ? lane.sent_last : BurstStream::was_last(status)))
        lane.peers.push_back(lane.peers.front());
      lane.peers.pop_front();
      if (!lane.peers.empty()) post(lane);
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
  comm::OwnedComm receipts_;
  int rank_;
  int ranks_;
  int hub_;
  std::vector<std::byte> storage_;
  std::span<std::byte> memory_;
};

}  // namespace
}  // namespace congestors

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
