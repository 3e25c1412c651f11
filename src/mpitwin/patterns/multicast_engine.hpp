#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "mpitwin/plan/multicast/schedule.hpp"

namespace mpitwin::patterns {

using SharedSchedule = std::shared_ptr<const plan::MulticastSchedule>;

/// Words for some ranks' listeners, sent ahead of a multicast's chunks.
struct MulticastPreface {
  std::vector<std::uint64_t> words;
  std::vector<int> ranks;
};

struct MulticastTransfer;

/// The one executor: it runs any number of schedules at once, straight from and into their
/// buffers, with receives posted ahead. Once warm it allocates nothing.
///
/// A tag names a multicast's source and its number among that source's multicasts over the same
/// link, so chunks fall into place in whatever order they arrive.
class MulticastEngine {
 public:
  /// Not collective. Uses the tags of `comm` up to `last_tag`, at least 2 for each rank.
  MulticastEngine(MPI_Comm comm, int last_tag);
  MulticastEngine(const MulticastEngine&) = delete;
  MulticastEngine& operator=(const MulticastEngine&) = delete;
  ~MulticastEngine();

  /// Members start one root's multicasts in the same order. Those with a preface are in a
  /// sequence of their own.
  MulticastTransfer& start(SharedSchedule schedule, std::byte* buffer);
  MulticastTransfer& start(SharedSchedule schedule, std::byte* buffer, MulticastPreface preface);
  static bool is_done(const MulticastTransfer& transfer);
  /// Waits for `transfer` and takes it back. Returns false if a chunk was shorter than planned.
  [[nodiscard]] bool finish(MulticastTransfer& transfer);
  /// `start` and `finish`; throws RunError where that returns false.
  void run(const SharedSchedule& schedule, std::byte* buffer);

  /// Waits until something has advanced.
  void advance();
  /// Advances all that can without waiting.
  void poll();
  /// Completes all that has been started.
  void drain();

  /// From now on, each preface for this rank goes to `handler`.
  using PrefaceHandler = std::function<void(std::vector<std::uint64_t>)>;
  void listen(std::size_t most_words, PrefaceHandler handler);

 private:
  struct Stream;
  struct Listener;
  struct Awaited;

  MulticastTransfer& enqueue(SharedSchedule schedule, std::byte* buffer, bool announced);
  Stream& stream_of(int root, bool announced);
  bool relay(const plan::MulticastSchedule& schedule, std::byte* buffer);
  void admit(Stream& stream);
  void post(MulticastTransfer& transfer);
  void collect_awaited();
  void complete(std::size_t index, MPI_Status& status);
  void post_listener();

  MPI_Comm comm_;
  int last_tag_;
  /// How many multicasts of one stream run at once, each under a tag of its own.
  int slots_;
  std::unordered_map<int, std::unique_ptr<Stream>> streams_;
  std::vector<std::unique_ptr<MulticastTransfer>> transfers_;
  std::vector<MulticastTransfer*> idle_;
  std::vector<MulticastTransfer*> running_;
  std::unique_ptr<Listener> listener_;
  /// The oldest request of each kind of each running transfer, and what it stands for.
  std::vector<MPI_Request> requests_;
  std::vector<Awaited> awaited_;
};

[[noreturn]] void refuse_short_multicast();

}  // namespace mpitwin::patterns
