#include "mpitwin/patterns/multicast_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/communicator.hpp"

namespace mpitwin::patterns {
namespace {

constexpr int preface_tag = 0;
constexpr int most_slots = 16;

}  // namespace

/// Requests that are posted in order and retired in order, a bounded number at a time.
class RequestWindow {
 public:
  void reset(int total, int width) {
    total_ = total;
    width_ = std::min(total, width);
    posted_ = retired_ = 0;
    if (count_of(ring_) < width_) ring_.resize(std::bit_ceil(at(width_)));
  }

  int posted() const { return posted_; }
  int retired() const { return retired_; }
  bool has_room() const { return posted_ < std::min(total_, retired_ + width_); }
  /// Whether the next request must be retired before some later one can be posted.
  bool next_holds_up_another() const { return posted_ + width_ < total_; }
  bool is_waiting() const { return retired_ < posted_; }
  bool is_done() const { return retired_ == total_; }

  MPI_Request* push() { return &slot(posted_++); }
  MPI_Request oldest() { return slot(retired_); }
  void pop() { ++retired_; }

 private:
  MPI_Request& slot(int index) { return ring_[at(index) & (ring_.size() - 1)]; }

  std::vector<MPI_Request> ring_;
  int total_ = 0;
  int width_ = 0;
  int posted_ = 0;
  int retired_ = 0;
};

struct MulticastTransfer {
  enum class State { queued, running, done };

  SharedSchedule schedule;
  std::byte* buffer = nullptr;
  State state = State::queued;
  bool announced = false;
  bool intact = true;
  /// Its position in its stream.
  std::uint64_t serial = 0;
  /// By position in the schedule's sources and targets.
  std::vector<int> source_tags;
  std::vector<int> target_tags;
  MulticastPreface preface;
  RequestWindow prefaces;
  RequestWindow receives;
  RequestWindow sends;

  bool has_finished() const { return prefaces.is_done() && receives.is_done() && sends.is_done(); }
};

/// The multicasts of one root, announced or not, that this rank takes part in.
struct MulticastEngine::Stream {
  int first_tag = 0;
  int slots = 0;
  std::uint64_t started = 0;
  /// By peer, in ascending order: the slot of the latest multicast to use the link.
  using Links = std::vector<std::pair<int, int>>;
  Links from;
  Links to;
  std::vector<MulticastTransfer*> unfinished;

  int take_tag(Links& links, int peer) const {
    auto link = std::ranges::lower_bound(links, peer, {}, &Links::value_type::first);
    if (link == links.end() || link->first != peer) link = links.emplace(link, peer, 0);
    if (++link->second == slots) link->second = 0;
    return first_tag + link->second;
  }
};

struct MulticastEngine::Listener {
  /// Sized for the worst case and left untouched, so it costs only address space.
  std::unique_ptr<std::uint64_t[]> words;
  int capacity = 0;
  PrefaceHandler handler;
  MPI_Request request = MPI_REQUEST_NULL;
};

/// Both are null for the listener's request.
struct MulticastEngine::Awaited {
  MulticastTransfer* transfer = nullptr;
  RequestWindow* window = nullptr;
};

void refuse_short_multicast() {
  throw RunError("a multicast's buffer is larger on this rank than on the root");
}

MulticastEngine::MulticastEngine(MPI_Comm comm, int last_tag)
    : comm_(comm),
      last_tag_(last_tag),
      slots_(std::clamp(last_tag / 2 / comm::size_of(comm), 1, most_slots)) {}

MulticastEngine::~MulticastEngine() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (!listener_ || finalized != 0) return;
  MPI_Cancel(&listener_->request);
  MPI_Wait(&listener_->request, MPI_STATUS_IGNORE);
}

MulticastEngine::Stream& MulticastEngine::stream_of(int root, bool announced) {
  const int id = 2 * root + (announced ? 1 : 0);
  if (const auto known = streams_.find(id); known != streams_.end()) return *known->second;
  if (id >= last_tag_ / slots_) {
    throw RunError(
        fmt::format("{} tags are too few for a multicast from rank {}", last_tag_, root));
  }
  return *(streams_[id] = std::make_unique<Stream>(Stream{1 + id * slots_, slots_}));
}

MulticastTransfer& MulticastEngine::enqueue(SharedSchedule schedule, std::byte* buffer,
                                            bool announced) {
  Stream& stream = stream_of(schedule->root, announced);
  if (idle_.empty()) {
    idle_.push_back(transfers_.emplace_back(std::make_unique<MulticastTransfer>()).get());
  }
  MulticastTransfer& transfer = *idle_.back();
  idle_.pop_back();

  transfer.source_tags.clear();
  transfer.target_tags.clear();
  for (const int peer : schedule->sources) {
    transfer.source_tags.push_back(stream.take_tag(stream.from, peer));
  }
  for (const int peer : schedule->targets) {
    transfer.target_tags.push_back(stream.take_tag(stream.to, peer));
  }
  transfer.prefaces.reset(0, 0);
  transfer.receives.reset(count_of(schedule->receives), schedule->receive_window);
  transfer.sends.reset(count_of(schedule->sends), schedule->send_window);
  transfer.schedule = std::move(schedule);
  transfer.buffer = buffer;
  transfer.state = MulticastTransfer::State::queued;
  transfer.announced = announced;
  transfer.intact = true;
  transfer.serial = stream.started++;
  stream.unfinished.push_back(&transfer);
  return transfer;
}

MulticastTransfer& MulticastEngine::start(SharedSchedule schedule, std::byte* buffer) {
  MulticastTransfer& transfer = enqueue(std::move(schedule), buffer, false);
  admit(stream_of(transfer.schedule->root, false));
  return transfer;
}

MulticastTransfer& MulticastEngine::start(SharedSchedule schedule, std::byte* buffer,
                                          MulticastPreface preface) {
  MulticastTransfer& transfer = enqueue(std::move(schedule), buffer, true);
  transfer.prefaces.reset(count_of(preface.ranks), count_of(preface.ranks));
  transfer.preface = std::move(preface);
  admit(stream_of(transfer.schedule->root, true));
  return transfer;
}

/// A tag comes round again after `slots_` multicasts, and is not used until the earlier one is
/// done.
void MulticastEngine::admit(Stream& stream) {
  for (auto next = stream.unfinished.begin(); next != stream.unfinished.end();) {
    MulticastTransfer& transfer = **next;
    if (transfer.serial >= stream.unfinished.front()->serial + at(slots_)) return;
    if (transfer.has_finished()) {
      transfer.state = MulticastTransfer::State::done;
      std::erase(running_, &transfer);
      next = stream.unfinished.erase(next);
      continue;
    }
    if (transfer.state == MulticastTransfer::State::queued) {
      transfer.state = MulticastTransfer::State::running;
      running_.push_back(&transfer);
      post(transfer);
    }
    ++next;
  }
}

void MulticastEngine::post(MulticastTransfer& transfer) {
  const plan::MulticastSchedule& schedule = *transfer.schedule;
  while (transfer.prefaces.has_room()) {
    const auto& [words, ranks] = transfer.preface;
    const int rank = ranks[at(transfer.prefaces.posted())];
    comm::check(MPI_Isend(words.data(), count_of(words), MPI_UINT64_T, rank, preface_tag, comm_,
                          transfer.prefaces.push()),
                "MPI_Isend");
  }
  while (transfer.sends.has_room()) {
    const auto [chunk, target, after] = schedule.sends[at(transfer.sends.posted())];
    if (after > transfer.receives.retired()) break;
    // A standard send may complete as soon as it is buffered, and so would pace nothing.
    const bool paces =
        transfer.sends.next_holds_up_another() && chunk % schedule.confirm_every == 0;
    const auto send = paces ? MPI_Issend : MPI_Isend;
    comm::check(
        send(transfer.buffer + schedule.offset_of(chunk),
             static_cast<int>(schedule.length_of(chunk)), MPI_BYTE, schedule.targets[at(target)],
             transfer.target_tags[at(target)], comm_, transfer.sends.push()),
        "MPI_Isend");
  }
  while (transfer.receives.has_room()) {
    const auto [chunk, source] = schedule.receives[at(transfer.receives.posted())];
    comm::check(MPI_Irecv(transfer.buffer + schedule.offset_of(chunk),
                          static_cast<int>(schedule.length_of(chunk)), MPI_BYTE,
                          schedule.sources[at(source)], transfer.source_tags[at(source)], comm_,
                          transfer.receives.push()),
                "MPI_Irecv");
  }
}

void MulticastEngine::collect_awaited() {
  requests_.clear();
  awaited_.clear();
  for (MulticastTransfer* transfer : running_) {
    for (RequestWindow* window : {&transfer->receives, &transfer->sends, &transfer->prefaces}) {
      if (!window->is_waiting()) continue;
      requests_.push_back(window->oldest());
      awaited_.push_back({transfer, window});
    }
  }
  if (!listener_) return;
  requests_.push_back(listener_->request);
  awaited_.emplace_back();
}

void MulticastEngine::complete(std::size_t index, MPI_Status& status) {
  const auto [transfer, window] = awaited_[index];
  int count = 0;
  if (transfer == nullptr) {
    MPI_Get_count(&status, MPI_UINT64_T, &count);
    std::vector words(listener_->words.get(), listener_->words.get() + count);
    post_listener();
    listener_->handler(std::move(words));
    return;
  }
  const plan::MulticastSchedule& schedule = *transfer->schedule;
  if (window == &transfer->receives) {
    MPI_Get_count(&status, MPI_BYTE, &count);
    const int chunk = schedule.receives[at(window->retired())].chunk;
    if (at(count) != schedule.length_of(chunk)) transfer->intact = false;
  }
  window->pop();
  post(*transfer);
  if (transfer->has_finished()) admit(stream_of(schedule.root, transfer->announced));
}

void MulticastEngine::advance() {
  collect_awaited();
  int index = 0;
  MPI_Status status;
  comm::check(requests_.size() == 1
                  ? MPI_Wait(requests_.data(), &status)
                  : MPI_Waitany(count_of(requests_), requests_.data(), &index, &status),
              "MPI_Wait");
  complete(at(index), status);
}

void MulticastEngine::poll() {
  // Not MPI_Testany, which under SMPI overlooks buffered sends.
  for (int advanced = 1; advanced != 0;) {
    advanced = 0;
    collect_awaited();
    for (std::size_t index = 0; index < requests_.size() && advanced == 0; ++index) {
      MPI_Status status;
      comm::check(MPI_Test(&requests_[index], &advanced, &status), "MPI_Test");
      if (advanced != 0) complete(index, status);
    }
  }
}

void MulticastEngine::drain() {
  while (!running_.empty()) advance();
}

bool MulticastEngine::is_done(const MulticastTransfer& transfer) {
  return transfer.state == MulticastTransfer::State::done;
}

bool MulticastEngine::finish(MulticastTransfer& transfer) {
  while (!is_done(transfer)) advance();
  idle_.push_back(&transfer);
  return transfer.intact;
}

void MulticastEngine::run(const SharedSchedule& schedule, std::byte* buffer) {
  const bool is_simple =
      schedule->chunks == 1 && schedule->targets.size() <= 1 && running_.empty() && !listener_;
  if (!(is_simple ? relay(*schedule, buffer) : finish(start(schedule, buffer)))) {
    refuse_short_multicast();
  }
}

/// With nothing to overlap, blocking calls do the same work, and spare a small message the
/// requests that would be a quarter of its time.
bool MulticastEngine::relay(const plan::MulticastSchedule& schedule, std::byte* buffer) {
  Stream& stream = stream_of(schedule.root, false);
  const int length = static_cast<int>(schedule.bytes);
  int count = length;
  for (const int peer : schedule.sources) {
    MPI_Status status;
    const int tag = stream.take_tag(stream.from, peer);
    comm::check(MPI_Recv(buffer, length, MPI_BYTE, peer, tag, comm_, &status), "MPI_Recv");
    MPI_Get_count(&status, MPI_BYTE, &count);
  }
  for (const int peer : schedule.targets) {
    const int tag = stream.take_tag(stream.to, peer);
    comm::check(MPI_Send(buffer, length, MPI_BYTE, peer, tag, comm_), "MPI_Send");
  }
  return count == length;
}

void MulticastEngine::listen(std::size_t most_words, PrefaceHandler handler) {
  listener_ = std::make_unique<Listener>(
      Listener{std::make_unique_for_overwrite<std::uint64_t[]>(most_words),
               static_cast<int>(most_words), std::move(handler)});
  post_listener();
}

void MulticastEngine::post_listener() {
  comm::check(MPI_Irecv(listener_->words.get(), listener_->capacity, MPI_UINT64_T, MPI_ANY_SOURCE,
                        preface_tag, comm_, &listener_->request),
              "MPI_Irecv");
}

}  // namespace mpitwin::patterns
