// From the handles and entries of a rank's log to OTF2's references and events.
#include "mpitwin/trace/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <fstream>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/trace/recorder/log.h"
#include "mpitwin/trace/script.hpp"

namespace mpitwin::trace {
namespace {

struct Logged {
  LogEntry entry;
  Words words;
};

/// An intercommunicator stands in the archive as both its groups, one after the other.
struct LoggedCommunicator {
  OTF2_CommRef reference = OTF2_UNDEFINED_COMM;
  std::uint32_t first_peer = 0;

  bool is_known() const { return reference != OTF2_UNDEFINED_COMM; }
  std::uint32_t peer(const LogEntry& entry) const {
    return first_peer + static_cast<std::uint32_t>(entry.peer);
  }
};

/// A message or collective that has begun.
struct Begun {
  LogEntry entry;
  LoggedCommunicator on;
  const CallKind* kind = nullptr;
  std::uint64_t id = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

class LogConverter {
 public:
  explicit LogConverter(Archive& archive) : archive_(archive), writer_(archive.begin_rank()) {}

  void convert(const LogEntry& enter, const std::vector<Logged>& entries, const LogEntry& leave) {
    kind_ = &call_kinds[enter.call];
    time_ = enter.time;
    end_ = leave.time;
    is_unmodelled_ = false;
    probe_.reset();
    if (kind_->family != family_init) attach(Attribute::computation, enter.computation);
    if (enter.tag > 0) attach(Attribute::failed_polls, at(enter.tag));
    write(OTF2_EvtWriter_Enter, enter.call);

    if ((kind_->traits & trait_neighbours) != 0) {
      convert_neighbourhood(entries);
    } else {
      for (const Logged& logged : entries) convert(logged.entry, logged.words);
    }

    time_ = end_;
    if (leave.flag != 0) attach(Attribute::interrupted, 1);
    if (is_unmodelled_) attach(Attribute::unmodelled, 1);
    if (probe_) {
      attach(Attribute::probed_rank, probe_->on.peer(probe_->entry));
      attach(Attribute::probed_tag, at(probe_->entry.tag));
      attach(Attribute::probed_communicator, probe_->on.reference);
    }
    write(OTF2_EvtWriter_Leave, enter.call);
  }

 private:
  template <class Write, class... Fields>
  void write(Write event, Fields... fields) {
    check_written(event(writer_, attributes_.get(), time_, fields...));
  }
  void attach(Attribute attribute, std::uint64_t value) {
    OTF2_AttributeList_AddUint64(attributes_.get(), static_cast<OTF2_AttributeRef>(attribute),
                                 value);
  }
  bool has(int traits) const { return (kind_->traits & traits) != 0; }

  /// Unknown if it reaches into another world, or if the message is for MPI_PROC_NULL.
  LoggedCommunicator communicator_of(const LogEntry& entry) {
    const bool is_message = has(trait_matched) && entry.kind != entry_probe;
    auto& table = is_message ? matched_ : communicators_;
    const auto found = table.find(entry.handle);
    const LoggedCommunicator on = found == table.end() ? LoggedCommunicator{} : found->second;
    if (is_message) table.erase(entry.handle);
    if (entry.peer < 0 && entry.kind != entry_collective) return {};
    is_unmodelled_ = is_unmodelled_ || (!on.is_known() && !is_message);
    return on;
  }

  void convert(const LogEntry& entry, const Words& words) {
    switch (entry.kind) {
      case entry_send:
      case entry_post:
        return convert_message({entry, communicator_of(entry), kind_});
      case entry_receive:
        time_ = end_;
        if (const LoggedCommunicator on = communicator_of(entry); on.is_known())
          write(OTF2_EvtWriter_MpiRecv, on.peer(entry), on.reference, tag_of(entry), entry.bytes);
        return;
      case entry_probe:
        if (const LoggedCommunicator on = communicator_of(entry); on.is_known()) {
          probe_ = {entry, on};
          if (has(trait_matched)) matched_[entry.request] = on;
        }
        return;
      case entry_start:
        if (!persistent_.contains(entry.request)) return void(is_unmodelled_ = true);
        return requests_[entry.request].push_back({begin(persistent_.at(entry.request))});
      case entry_free_request:
        persistent_.erase(entry.request);
        [[fallthrough]];
      case entry_complete:
        return complete(entry);
      case entry_collective:
        return convert_collective(entry, words);
      case entry_communicator:
        return convert_communicator(entry, words);
      default:
        return kind_->family == family_free_communicator ? free_communicator(entry)
                                                         : convert_one_sided(entry);
    }
  }

  static std::uint32_t tag_of(const LogEntry& entry) {
    return static_cast<std::uint32_t>(entry.tag);
  }

  void convert_message(const Begun& message) {
    const LogEntry& entry = message.entry;
    if (has(trait_persistent)) {
      persistent_[entry.request] = message;
    } else if (has(trait_immediate)) {
      requests_[entry.request].push_back({begin(message)});
    } else if (message.on.is_known()) {
      write(OTF2_EvtWriter_MpiSend, message.on.peer(entry), message.on.reference, tag_of(entry),
            entry.bytes);
    }
  }

  Begun begin(Begun message) {
    const LogEntry& entry = message.entry;
    message.id = ++requests_begun_;
    if (!message.on.is_known()) return message;
    if (entry.kind == entry_post) {
      write(OTF2_EvtWriter_MpiIrecvRequest, message.id);
      return message;
    }
    if ((message.kind->traits & trait_synchronous) != 0) attach(Attribute::synchronous, 1);
    if ((message.kind->traits & trait_buffered) != 0) attach(Attribute::buffered, 1);
    write(OTF2_EvtWriter_MpiIsend, message.on.peer(entry), message.on.reference, tag_of(entry),
          entry.bytes, message.id);
    return message;
  }

  /// Libraries give one handle to all requests that are complete from the start.
  void complete(const LogEntry& status) {
    const auto found = requests_.find(status.request);
    if (found == requests_.end()) return;
    for (const Begun& begun : found->second.front()) end(begun, status);
    found->second.pop_front();
    if (found->second.empty()) requests_.erase(found);
  }

  void end(const Begun& begun, const LogEntry& status) {
    time_ = end_;
    if (!begun.on.is_known()) return;
    const bool is_of_neighbours = (begun.kind->traits & trait_neighbours) != 0;
    if (begun.entry.kind == entry_collective) {
      end_collective(OTF2_EvtWriter_NonBlockingCollectiveComplete, begun, begun.id);
    } else if (status.flag != 0 && !is_of_neighbours) {
      write(OTF2_EvtWriter_MpiRequestCancelled, begun.id);
    } else if (begun.entry.kind == entry_send) {
      write(OTF2_EvtWriter_MpiIsendComplete, begun.id);
    } else if (status.kind != entry_free_request) {
      const LogEntry& message = is_of_neighbours ? begun.entry : status;
      write(OTF2_EvtWriter_MpiIrecv, begun.on.peer(message), begun.on.reference, tag_of(message),
            message.bytes, begun.id);
    }
  }

  void convert_neighbourhood(const std::vector<Logged>& entries) {
    std::vector<Begun> messages;
    messages.reserve(entries.size());
    for (const Logged& logged : entries)
      messages.push_back(begin({logged.entry, communicator_of(logged.entry), kind_}));
    if (!has(trait_immediate)) {
      for (const Begun& message : messages) end(message, message.entry);
    } else if (!entries.empty()) {
      requests_[entries.front().entry.request].push_back(std::move(messages));
    }
  }

  template <class Write, class... Fields>
  void end_collective(Write event, const Begun& begun, Fields... fields) {
    const LogEntry& entry = begun.entry;
    time_ = end_;
    if (entry.tag > 0) attach(Attribute::element_bytes, at(entry.tag));
    if (entry.tag > 0 && entry.flag == 0) attach(Attribute::keeps_order, 1);
    write(event, static_cast<OTF2_CollectiveOp>(begun.kind->family), begun.on.reference,
          static_cast<std::uint32_t>(entry.peer), begun.sent, begun.received, fields...);
  }

  void convert_collective(const LogEntry& entry, const Words& blocks) {
    Begun begun{entry, communicator_of(entry), kind_, ++requests_begun_, entry.bytes, entry.bytes};
    if (!begun.on.is_known()) return;
    for (const std::uint64_t bytes : blocks) write(OTF2_EvtWriter_ParameterUnsignedInt, 0U, bytes);
    const CallFamily family = kind_->family;
    const auto middle = family == family_alltoallv || family == family_alltoallw
                            ? blocks.begin() + std::ssize(blocks) / 2
                        : family == family_scatterv || family == family_reduce_scatter
                            ? blocks.end()
                            : blocks.begin();
    if (middle != blocks.begin()) begun.sent = std::reduce(blocks.begin(), middle);
    if (middle != blocks.end()) begun.received = std::reduce(middle, blocks.end());
    if (has(trait_immediate)) {
      write(OTF2_EvtWriter_NonBlockingCollectiveRequest, begun.id);
      return requests_[entry.request].push_back({begun});
    }
    write(OTF2_EvtWriter_MpiCollectiveBegin);
    end_collective(OTF2_EvtWriter_MpiCollectiveEnd, begun);
  }

  OTF2_CommRef reference_of(std::uint64_t handle) const {
    const auto found = communicators_.find(handle);
    return found == communicators_.end() ? OTF2_UNDEFINED_COMM : found->second.reference;
  }

  void convert_communicator(const LogEntry& entry, Words members) {
    const OTF2_CommRef parent = reference_of(entry.request);
    const auto local = static_cast<std::uint32_t>(entry.tag);
    const bool is_between_groups = local < members.size();
    LoggedCommunicator made;
    if (is_between_groups && members[local] < members.front()) {
      std::rotate(members.begin(), members.begin() + local, members.end());
    } else if (is_between_groups) {
      made.first_peer = local;
    }
    const bool has_strangers = std::ranges::any_of(
        members, [](std::uint64_t rank) { return static_cast<std::int64_t>(rank) < 0; });
    if (!members.empty() && !has_strangers)
      made.reference = archive_.next_communicator(members, parent);
    communicators_[entry.handle] = made;
    if (is_between_groups) between_groups_.push_back(made.reference);

    const bool is_within_a_group = parent != OTF2_UNDEFINED_COMM && !is_between_groups &&
                                   std::ranges::count(between_groups_, parent) == 0;
    const bool is_collective = is_within_a_group && !has(trait_immediate);
    is_unmodelled_ = !is_collective && kind_->family != family_init;
    if (is_collective) write(OTF2_EvtWriter_MpiCollectiveBegin);
    time_ = end_;
    if (made.is_known()) write(OTF2_EvtWriter_CommCreate, made.reference);
    if (is_collective) end_handle(OTF2_COLLECTIVE_OP_CREATE_HANDLE, parent);
  }

  void end_handle(OTF2_CollectiveOp operation, OTF2_CommRef on) {
    write(OTF2_EvtWriter_MpiCollectiveEnd, operation, on, OTF2_COLLECTIVE_ROOT_NONE, 0U, 0U);
  }

  void free_communicator(const LogEntry& entry) {
    const OTF2_CommRef freed = reference_of(entry.handle);
    communicators_.erase(entry.handle);
    if (freed == OTF2_UNDEFINED_COMM) return;
    write(OTF2_EvtWriter_MpiCollectiveBegin);
    time_ = end_;
    write(OTF2_EvtWriter_CommDestroy, freed);
    end_handle(OTF2_COLLECTIVE_OP_DESTROY_HANDLE, freed);
  }

  void convert_one_sided(const LogEntry& entry) {
    if (entry.kind == entry_window && reference_of(entry.request) != OTF2_UNDEFINED_COMM)
      windows_[entry.handle] = archive_.next_window(reference_of(entry.request));
    if (!windows_.contains(entry.handle)) return void(is_unmodelled_ = true);
    if (entry.peer < 0) return;
    const OTF2_RmaWinRef window = windows_.at(entry.handle);
    const auto target = static_cast<std::uint32_t>(entry.peer);
    switch (kind_->family) {
      case family_expose:
      case family_allocate:
        return write(OTF2_EvtWriter_RmaWinCreate, window);
      case family_free_window:
        windows_.erase(entry.handle);
        return write(OTF2_EvtWriter_RmaWinDestroy, window);
      case family_fence:
        write(OTF2_EvtWriter_RmaCollectiveBegin);
        time_ = end_;
        return write(OTF2_EvtWriter_RmaCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER,
                     entry.flag != 0 ? OTF2_RmaSyncLevel{OTF2_RMA_SYNC_LEVEL_PROCESS}
                                     : OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY,
                     window, OTF2_COLLECTIVE_ROOT_NONE, 0U, 0U);
      case family_flush:
        return write(OTF2_EvtWriter_RmaSync, window, OTF2_UNDEFINED_UINT32,
                     OTF2_RMA_SYNC_TYPE_MEMORY);
      case family_put:
        return write(OTF2_EvtWriter_RmaPut, window, target, entry.bytes, ++requests_begun_);
      case family_get:
        return write(OTF2_EvtWriter_RmaGet, window, target, entry.bytes, ++requests_begun_);
      default:
        const bool fetches = kind_->family != family_accumulate;
        return write(
            OTF2_EvtWriter_RmaAtomic, window, target,
            fetches ? OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE : OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
            entry.bytes, fetches ? entry.bytes : 0, ++requests_begun_);
    }
  }

  Archive& archive_;
  OTF2_EvtWriter* writer_;
  std::shared_ptr<OTF2_AttributeList> attributes_{OTF2_AttributeList_New(),
                                                  OTF2_AttributeList_Delete};
  std::unordered_map<std::uint64_t, LoggedCommunicator> communicators_;
  std::vector<OTF2_CommRef> between_groups_;
  std::unordered_map<std::uint64_t, LoggedCommunicator> matched_;
  std::unordered_map<std::uint64_t, OTF2_RmaWinRef> windows_;
  std::unordered_map<std::uint64_t, Begun> persistent_;
  std::unordered_map<std::uint64_t, std::deque<std::vector<Begun>>> requests_;
  std::uint64_t requests_begun_ = 0;

  /// Of the call at hand. What it begins is stamped with its start, and what it learns with its
  /// end.
  const CallKind* kind_ = nullptr;
  OTF2_TimeStamp time_ = 0;
  OTF2_TimeStamp end_ = 0;
  bool is_unmodelled_ = false;
  std::optional<Begun> probe_;
};

bool read_logged(std::istream& log, Logged& logged) {
  if (!log.read(reinterpret_cast<char*>(&logged.entry), sizeof logged.entry)) return false;
  logged.words.resize(logged.entry.words);
  return static_cast<bool>(log.read(reinterpret_cast<char*>(logged.words.data()),
                                    std::streamsize{logged.entry.words} * 8));
}

}  // namespace

void convert_log(const std::string& path, int rank, Archive& archive) {
  std::ifstream log(path, std::ios::binary);
  LogConverter converter(archive);
  std::string host;
  std::optional<OTF2_TimeStamp> first;
  LogEntry enter{};
  std::vector<Logged> entries;
  for (Logged logged; read_logged(log, logged);) {
    if (logged.entry.kind == entry_host) {
      const auto* const name = reinterpret_cast<const char*>(logged.words.data());
      host.assign(name, strnlen(name, 8 * logged.words.size()));
    } else if (logged.entry.kind == entry_enter) {
      enter = logged.entry;
      if (!first) first = enter.time;
      entries.clear();
    } else if (logged.entry.kind != entry_leave) {
      entries.push_back(logged);
    } else if (first && enter.call < number_of_calls) {
      converter.convert(enter, entries, logged.entry);
      if (enter.call == call_Finalize) return archive.end_rank(host, *first, logged.entry.time);
    }
  }
  throw RunError(fmt::format(
      "the trace of rank {} ends before MPI_Finalize: the program never called it, or the disk is "
      "full",
      rank));
}

}  // namespace mpitwin::trace
