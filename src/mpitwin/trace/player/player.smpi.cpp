#include "mpitwin/trace/player/player.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <utility>

#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/trace/recorder/log.h"
#include "mpitwin/trace/script.hpp"
#include "mpitwin/trace/signals.hpp"

namespace mpitwin::trace {
namespace {

/// A test or probe is repeated until it succeeds, as the program would. After so many, waiting
/// gives much the same time for less work, and shows a deadlock.
constexpr int most_polls = 200;
/// Shorter stretches are saved up, as each costs the simulator as much as a message.
constexpr double shortest_computation = 1e-6;

class Player {
 public:
  Player(const std::string& script, Pace pace, MPI_Comm world)
      : reader_(script, comm::rank_in(world)),
        pace_(pace),
        world_(world),
        room_(static_cast<int>(
            std::min(reader_.largest(), at(std::numeric_limits<int>::max() - 1024)))) {
    const Bytes half = reader_.largest() + KiB;
    out_ = comm::folded_memory(2 * half).data();
    in_ = out_ + half;
    MPI_Buffer_attach(out_, room_ + 1024);
    communicators_[0] = world;
  }
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  void run(Step& step) {
    while (reader_.next(step, words_)) {
      owed_ += step.computation;
      if (owed_ >= shortest_computation) {
        if (pace_.flops > 0) smpi_execute_flops_benched(pace_.flops * owed_);
        comm::pause(pace_.seconds * std::exchange(owed_, 0));
      }
      if (step.begins_call) MPI_Pcontrol(signals::naming_level, call_kinds[step.call].name);
      perform(step);
    }
    wait_for_all();
    void* buffer = nullptr;
    int size = 0;
    MPI_Buffer_detach(&buffer, &size);
    for (auto& [number, made] : communicators_) {
      if (number != 0) MPI_Comm_free(&made);
    }
    for (auto& [bytes, type] : elements_) MPI_Type_free(&type);
    for (auto& [commutes, operation] : operations_) MPI_Op_free(&operation);
  }

 private:
  struct Window {
    MPI_Win handle = MPI_WIN_NULL;
    bool is_fenced = false;
    bool is_locked = false;
  };

  void perform(const Step& step) {
    switch (step.action) {
      case Action::nothing:
        return;
      case Action::send:
        return send(step);
      case Action::receive:
        return receive(step);
      case Action::probe:
        for (int polls = 0, found = 0; found == 0 && polls < most_polls; ++polls)
          MPI_Iprobe(step.peer, step.tag, world_, &found, MPI_STATUS_IGNORE);
        return;
      case Action::wait:
        return wait(step);
      case Action::wait_for_any:
        if (int which = 0; !reader_.names_completions() && !requests_.empty())
          MPI_Waitany(count_of(requests_), requests_.data(), &which, MPI_STATUS_IGNORE);
        return;
      case Action::wait_for_all:
        if (!reader_.names_completions()) wait_for_all();
        return;
      case Action::collective:
        return collective(step);
      case Action::split:
      case Action::create:
      case Action::free:
        return change_communicators(step);
      default:
        return use_window(step);
    }
  }

  MPI_Request* request_of(const Step& step) {
    if (at(step.slot) >= requests_.size()) requests_.resize(at(step.slot) + 1, MPI_REQUEST_NULL);
    return &requests_[at(step.slot)];
  }

  void send(const Step& step) {
    const auto bytes = static_cast<int>(step.bytes);
    const bool is_synchronous = step.has(trait_synchronous);
    const bool is_buffered = step.has(trait_buffered);
    if (!step.has(trait_immediate)) {
      (is_synchronous ? MPI_Ssend
       : is_buffered  ? MPI_Bsend
                      : MPI_Send)(out_, bytes, MPI_BYTE, step.peer, step.tag, world_);
      return;
    }
    MPI_Request unheeded = MPI_REQUEST_NULL;
    (is_synchronous ? MPI_Issend
     : is_buffered  ? MPI_Ibsend
                    : MPI_Isend)(out_, bytes, MPI_BYTE, step.peer, step.tag, world_,
                                step.slot == Step::none ? &unheeded : request_of(step));
    if (step.slot == Step::none) MPI_Wait(&unheeded, MPI_STATUS_IGNORE);
  }

  void receive(const Step& step) {
    const int source = step.peer == Step::anyone ? MPI_ANY_SOURCE : step.peer;
    if (step.slot == Step::none) {
      MPI_Recv(in_, room_, MPI_BYTE, source, step.tag, world_, MPI_STATUS_IGNORE);
    } else {
      MPI_Irecv(in_, room_, MPI_BYTE, source, step.tag, world_, request_of(step));
    }
  }

  void wait(const Step& step) {
    awaited_.clear();
    for (const std::uint64_t slot : words_) {
      if (slot < requests_.size() && requests_[slot] != MPI_REQUEST_NULL)
        awaited_.push_back(std::exchange(requests_[slot], MPI_REQUEST_NULL));
    }
    if (awaited_.size() > 1) {
      MPI_Waitall(count_of(awaited_), awaited_.data(), MPI_STATUSES_IGNORE);
    } else if (!awaited_.empty()) {
      int done = 0;
      for (int polls = 0; step.has(trait_polls) && done == 0 && polls < most_polls; ++polls)
        MPI_Test(awaited_.data(), &done, MPI_STATUS_IGNORE);
      if (done == 0) MPI_Wait(awaited_.data(), MPI_STATUS_IGNORE);
    }
  }

  void wait_for_all() {
    std::erase(requests_, MPI_REQUEST_NULL);
    if (!requests_.empty()) MPI_Waitall(count_of(requests_), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

  /// In SMPI, making one involves its own ranks alone.
  MPI_Comm communicator(int number) {
    const auto [entry, is_new] = communicators_.try_emplace(number, MPI_COMM_NULL);
    if (!is_new) return entry->second;
    const std::vector<int> members = reader_.members_of(number);
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm_group(world_, &all);
    MPI_Group_incl(all, count_of(members), members.data(), &group);
    MPI_Comm_create(world_, group, &entry->second);
    MPI_Group_free(&group);
    MPI_Group_free(&all);
    return entry->second;
  }

  void change_communicators(const Step& step) {
    if (step.action == Action::split) {
      MPI_Comm made = MPI_COMM_NULL;
      MPI_Comm_split(communicator(step.peer),
                     step.object == Step::none ? MPI_UNDEFINED : step.object, step.tag, &made);
      if (step.object > 0) communicators_[step.object] = made;
    } else if (step.object > 0 && step.action == Action::create) {
      communicator(step.object);
    } else if (step.object > 0 && communicators_.contains(step.object)) {
      MPI_Comm_free(&communicators_.extract(step.object).mapped());
    }
  }

  MPI_Datatype element_of(const Step& step) {
    const auto [entry, is_new] = elements_.try_emplace(step.tag, MPI_DATATYPE_NULL);
    if (is_new) {
      MPI_Type_contiguous(step.tag, MPI_BYTE, &entry->second);
      MPI_Type_commit(&entry->second);
    }
    return entry->second;
  }

  MPI_Op operation_of(const Step& step) {
    const auto [entry, is_new] = operations_.try_emplace(!step.has(Step::is_special), MPI_OP_NULL);
    if (is_new)
      MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, entry->first, &entry->second);
    return entry->second;
  }

  template <class Blocking, class Immediate, class... Arguments>
  void call(const Step& step, Blocking blocking, Immediate immediate, Arguments... arguments) {
    if (step.has(trait_immediate)) {
      immediate(arguments..., communicator(step.object), request_of(step));
    } else {
      blocking(arguments..., communicator(step.object));
    }
  }

  void collective(const Step& step) {
    const auto each = static_cast<int>(step.bytes);
    const int root = step.peer;
    switch (step.family) {
      case family_barrier:
        return call(step, MPI_Barrier, MPI_Ibarrier);
      case family_broadcast:
        return call(step, MPI_Bcast, MPI_Ibcast, out_, each, MPI_BYTE, root);
      case family_gather:
        return call(step, MPI_Gather, MPI_Igather, out_, each, MPI_BYTE, in_, each, MPI_BYTE, root);
      case family_scatter:
        return call(step, MPI_Scatter, MPI_Iscatter, out_, each, MPI_BYTE, in_, each, MPI_BYTE,
                    root);
      case family_allgather:
        return call(step, MPI_Allgather, MPI_Iallgather, out_, each, MPI_BYTE, in_, each, MPI_BYTE);
      case family_alltoall:
        return call(step, MPI_Alltoall, MPI_Ialltoall, out_, each, MPI_BYTE, in_, each, MPI_BYTE);
      default:
        return step.family >= family_allreduce ? reduce(step) : move_blocks(step);
    }
  }

  /// The step's blocks from number `first` on, in units, or else `otherwise` for each rank.
  std::vector<int> blocks(const Step& step, std::size_t first, int otherwise, int unit = 1) {
    std::vector<int> counts(at(comm::size_of(communicator(step.object))), otherwise / unit);
    for (std::size_t i = 0; i < counts.size() && !words_.empty(); ++i)
      counts[i] = static_cast<int>(words_[first + i]) / unit;
    return counts;
  }

  void move_blocks(const Step& step) {
    const auto each = static_cast<int>(step.bytes);
    const std::vector<int> counts = blocks(step, 0, step.family == family_gatherv ? room_ : each);
    const std::vector<int> places(counts.size());
    const std::size_t rank = at(comm::rank_in(communicator(step.object)));
    const int own = counts[rank];
    switch (step.family) {
      case family_gatherv:
        return call(step, MPI_Gatherv, MPI_Igatherv, out_, each, MPI_BYTE, in_, counts.data(),
                    places.data(), MPI_BYTE, step.peer);
      case family_scatterv:
        return call(step, MPI_Scatterv, MPI_Iscatterv, out_, counts.data(), places.data(), MPI_BYTE,
                    in_, room_, MPI_BYTE, step.peer);
      case family_allgatherv:
        return call(step, MPI_Allgatherv, MPI_Iallgatherv, out_, own, MPI_BYTE, in_, counts.data(),
                    places.data(), MPI_BYTE);
      default:
        std::vector<int> incoming = blocks(step, counts.size(), room_);
        incoming[rank] = own;
        return call(step, MPI_Alltoallv, MPI_Ialltoallv, out_, counts.data(), places.data(),
                    MPI_BYTE, in_, incoming.data(), places.data(), MPI_BYTE);
    }
  }

  void reduce(const Step& step) {
    MPI_Datatype type = element_of(step);
    MPI_Op operation = operation_of(step);
    const int count = static_cast<int>(step.bytes) / step.tag;
    switch (step.family) {
      case family_allreduce:
        return call(step, MPI_Allreduce, MPI_Iallreduce, out_, in_, count, type, operation);
      case family_reduce:
        return call(step, MPI_Reduce, MPI_Ireduce, out_, in_, count, type, operation, step.peer);
      case family_scan:
        return call(step, MPI_Scan, MPI_Iscan, out_, in_, count, type, operation);
      case family_exclusive_scan:
        return call(step, MPI_Exscan, MPI_Iexscan, out_, in_, count, type, operation);
      default:
        return call(step, MPI_Reduce_scatter, MPI_Ireduce_scatter, out_, in_,
                    blocks(step, 0, static_cast<int>(step.bytes), step.tag).data(), type,
                    operation);
    }
  }

  /// Outside fences one shared lock covers every access: who got a lock first was recorded timing.
  void use_window(const Step& step) {
    Window& window = windows_[step.object];
    const auto bytes = static_cast<int>(step.bytes);
    const bool is_epoch_over = step.action == Action::fence || step.action == Action::hide;
    if (is_epoch_over && std::exchange(window.is_locked, false)) MPI_Win_unlock_all(window.handle);
    if (!is_epoch_over && step.action != Action::expose && !window.is_fenced &&
        !std::exchange(window.is_locked, true))
      MPI_Win_lock_all(0, window.handle);
    if (step.action == Action::expose) {
      MPI_Win_create(in_, room_, 1, MPI_INFO_NULL, communicator(step.peer), &window.handle);
    } else if (step.action == Action::fence) {
      MPI_Win_fence(step.has(Step::is_special) ? MPI_MODE_NOPRECEDE : 0, window.handle);
      window.is_fenced = true;
    } else if (step.action == Action::flush) {
      MPI_Win_flush_all(window.handle);
    } else if (step.action == Action::put) {
      MPI_Put(out_, bytes, MPI_BYTE, step.peer, 0, bytes, MPI_BYTE, window.handle);
    } else if (step.action == Action::get) {
      MPI_Get(out_, bytes, MPI_BYTE, step.peer, 0, bytes, MPI_BYTE, window.handle);
    } else if (step.action == Action::accumulate) {
      MPI_Accumulate(out_, bytes, MPI_BYTE, step.peer, 0, bytes, MPI_BYTE, MPI_REPLACE,
                     window.handle);
    } else if (step.action == Action::fetch) {
      MPI_Get_accumulate(out_, bytes, MPI_BYTE, in_, bytes, MPI_BYTE, step.peer, 0, bytes, MPI_BYTE,
                         MPI_REPLACE, window.handle);
    } else {
      MPI_Win_free(&window.handle);
      windows_.erase(step.object);
    }
  }

  ScriptReader reader_;
  Pace pace_;
  MPI_Comm world_;
  /// The bytes of any receive.
  int room_;
  std::byte* out_ = nullptr;
  std::byte* in_ = nullptr;
  double owed_ = 0;
  Words words_;
  std::vector<MPI_Request> requests_;
  std::vector<MPI_Request> awaited_;
  std::map<int, MPI_Comm> communicators_;
  std::map<int, Window> windows_;
  std::map<int, MPI_Datatype> elements_;
  std::map<bool, MPI_Op> operations_;
};

}  // namespace

void play(const std::string& script, Pace pace, MPI_Comm world) {
  const auto step = std::make_shared<Step>();
  if (world == MPI_COMM_WORLD) {
    comm::on_deadlock([rank = comm::rank_in(world), latest = std::weak_ptr(step)] {
      if (const auto stuck = latest.lock())
        fmt::print(stderr, "{}rank {} in {}\n", signals::stuck_marker, rank, describe(*stuck));
    });
  }
  Player(script, pace, world).run(*step);
}

}  // namespace mpitwin::trace
