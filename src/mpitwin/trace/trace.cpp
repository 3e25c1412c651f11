#include "mpitwin/trace/trace.hpp"

#include <fmt/core.h>

#include <exception>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/trace/matching.hpp"
#include "mpitwin/trace/steps.hpp"

namespace mpitwin::trace {
namespace {

/// No exception may pass through the library.
struct RankReading {
  StepMaker maker;
  std::exception_ptr failure;
};

template <auto take, class... Fields>
OTF2_CallbackCode pass_on(OTF2_LocationRef /*location*/, OTF2_TimeStamp time,
                          std::uint64_t position, void* data, OTF2_AttributeList* attributes,
                          Fields... fields) {
  RankReading& reading = *static_cast<RankReading*>(data);
  try {
    reading.maker.arrive(time, position, attributes);
    (reading.maker.*take)(fields...);
    return OTF2_CALLBACK_SUCCESS;
  } catch (const std::exception&) {
    reading.failure = std::current_exception();
    return OTF2_CALLBACK_INTERRUPT;
  }
}

void listen_to_mpi(OTF2_EvtReaderCallbacks* table) {
#define MPITWIN_ON(event, member) \
  OTF2_EvtReaderCallbacks_Set##event##Callback(table, pass_on<&StepMaker::member>)
  MPITWIN_ON(Enter, enter);
  MPITWIN_ON(Leave, leave);
  MPITWIN_ON(MpiSend, send);
  MPITWIN_ON(MpiRecv, receive);
  MPITWIN_ON(MpiIsend, begin_send);
  MPITWIN_ON(MpiIsendComplete, end_send);
  MPITWIN_ON(MpiIrecvRequest, begin_receive);
  MPITWIN_ON(MpiIrecv, end_receive);
  MPITWIN_ON(MpiRequestCancelled, cancel);
  MPITWIN_ON(ParameterUnsignedInt, block);
  MPITWIN_ON(MpiCollectiveEnd, collective);
  MPITWIN_ON(NonBlockingCollectiveRequest, begin_collective);
  MPITWIN_ON(NonBlockingCollectiveComplete, end_collective);
  MPITWIN_ON(CommCreate, create_communicator);
  MPITWIN_ON(CommDestroy, free_communicator);
  MPITWIN_ON(RmaWinCreate, create_window);
  MPITWIN_ON(RmaWinDestroy, free_window);
  MPITWIN_ON(RmaCollectiveEnd, fence);
  MPITWIN_ON(RmaSync, synchronise);
  MPITWIN_ON(RmaReleaseLock, unlock);
  MPITWIN_ON(RmaPut, put);
  MPITWIN_ON(RmaGet, get);
  MPITWIN_ON(RmaAtomic, accumulate);
#undef MPITWIN_ON
}

std::filesystem::path file_of(const std::string& path, OTF2_LocationRef location,
                              const char* ending) {
  return anchor_of(path).replace_extension() / fmt::format("{}.{}", location, ending);
}

/// These map a rank's own references to the archive's.
void read_own_definitions(OTF2_Reader* reader, const std::string& path, OTF2_LocationRef location) {
  const std::filesystem::path file = file_of(path, location, "def");
  if (!std::filesystem::exists(file)) return;
  OTF2_DefReader* const source =
      is_whole(file) ? OTF2_Reader_GetDefReader(reader, location) : nullptr;
  std::uint64_t read = 0;
  if (source == nullptr ||
      OTF2_Reader_ReadAllLocalDefinitions(reader, source, &read) != OTF2_SUCCESS)
    throw InputError(fmt::format("{} is cut short or corrupt", file.string()));
  OTF2_Reader_CloseDefReader(reader, source);
}

void read_events(OTF2_Reader* reader, const std::string& path, const Definitions::Rank& rank,
                 RankReading& reading) {
  read_own_definitions(reader, path, rank.location);
  const std::filesystem::path file = file_of(path, rank.location, "evt");
  std::error_code missing;
  const std::uint64_t most_events = std::filesystem::file_size(file, missing);
  if (missing) throw InputError(fmt::format("{} is missing", file.string()));

  const auto table = owned<OTF2_EvtReaderCallbacks_Delete>(OTF2_EvtReaderCallbacks_New());
  listen_to_mpi(table.get());
  std::uint64_t read = 0;
  OTF2_EvtReader* const source = OTF2_Reader_GetEvtReader(reader, rank.location);
  const bool is_read =
      source != nullptr &&
      OTF2_Reader_RegisterEvtCallbacks(reader, source, table.get(), &reading) == OTF2_SUCCESS &&
      OTF2_Reader_ReadLocalEvents(reader, source, most_events, &read) == OTF2_SUCCESS;
  if (source != nullptr) OTF2_Reader_CloseEvtReader(reader, source);
  if (!is_whole(file) || (is_read && read < rank.events))
    throw InputError(fmt::format("{} is cut short here", file.string()));
  if (reading.failure) std::rethrow_exception(reading.failure);
  if (!is_read || read == most_events)
    throw InputError(fmt::format("{} is corrupt here", file.string()));
  reading.maker.finish();
}

std::vector<std::string> warnings_of(const Findings& findings, std::uint64_t anonymous) {
  std::vector<std::string> warnings;
  for (const bool is_io : {false, true}) {
    std::vector<std::string> calls;
    for (const auto& [name, count] : findings.unmodelled) {
      if (name.starts_with("MPI_File") == is_io) calls.push_back(fmt::format("{} {}", count, name));
    }
    if (calls.empty()) continue;
    warnings.push_back(fmt::format("replay does not model these calls, which {}: {}",
                                   is_io ? "keep their recorded time" : "take no time",
                                   join(calls, ", ")));
  }
  for (const auto& [count, text] :
       {std::pair(findings.interrupted_calls,
                  "calls overlapped those of another thread, and are played one after another"),
        {findings.evened_collectives,
         "vector collectives have only their totals in the trace, and are spread evenly"},
        {anonymous, "receives name no sender in the trace, and take messages as they arrive"}}) {
    if (count > 0) warnings.push_back(fmt::format("{} {}", count, text));
  }
  return warnings;
}

std::optional<twin::Collective> rules_for(int family) {
  using twin::Collective;
  static const std::map<int, Collective> collectives{
      {family_barrier, Collective::barrier},
      {family_broadcast, Collective::broadcast},
      {family_gather, Collective::gather},
      {family_scatter, Collective::scatter},
      {family_allgather, Collective::allgather},
      {family_alltoall, Collective::alltoall},
      {family_allreduce, Collective::allreduce},
      {family_reduce, Collective::reduce},
      {family_reduce_scatter, Collective::reduce_scatter},
      {family_scan, Collective::scan},
      {family_exclusive_scan, Collective::exclusive_scan}};
  const auto found = collectives.find(family);
  return found == collectives.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

bool is_trace(const std::string& path) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(anchor_of(path), unreadable);
}

std::string stamp_of(const std::string& path) {
  namespace fs = std::filesystem;
  if (!is_trace(path)) throw InputError({path}, "no such trace");
  std::set<fs::path> files{anchor_of(path), anchor_of(path).replace_extension(".def")};
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(anchor_of(path).replace_extension(), ignored))
    files.insert(entry.path());
  std::string stamp;
  for (const fs::path& file : files) {
    stamp += fmt::format("{} {}\n", fs::file_size(file, ignored),
                         fs::last_write_time(file, ignored).time_since_epoch().count());
  }
  return stamp;
}

Trace::Trace(const std::string& path) : path_(path) {
  if (!is_trace(path))
    throw InputError({path}, "no such trace: give an .otf2 file, or a directory with one");
  if (!holds_its_properties(anchor_of(path)))
    throw InputError({anchor_of(path)}, "it is no OTF2 anchor file, or a damaged one");
  silence_otf2();
  const auto reader = owned<OTF2_Reader_Close>(OTF2_Reader_Open(anchor_of(path).c_str()));
  if (!reader || OTF2_Reader_SetSerialCollectiveCallbacks(reader.get()) != OTF2_SUCCESS)
    throw InputError({anchor_of(path)}, "it is no OTF2 anchor file: " + otf2_complaint());
  Definitions job = read_definitions(reader.get(), path);
  count_ = count_of(job.ranks);
  for (const Definitions::Rank& rank : job.ranks)
    OTF2_Reader_SelectLocation(reader.get(), rank.location);
  OTF2_Reader_OpenDefFiles(reader.get());
  OTF2_Reader_OpenEvtFiles(reader.get());

  script_ = std::make_shared<ScriptWriter>(count_);
  Findings findings;
  for (int rank = 0; rank < count_; ++rank) {
    RankReading reading{{job, rank, *script_, findings}};
    try {
      read_events(reader.get(), path, job.ranks[at(rank)], reading);
    } catch (const InputError& error) {
      throw InputError({path}, fmt::format("rank {}, event {}: {}", rank, reading.maker.position(),
                                           error.what()));
    }
  }
  communicators_ = std::move(job.members);
  script_->finish(communicators_, findings.largest);
  calls_ = findings.calls;
  try {
    warnings_ = warnings_of(findings, match_steps(*script_, communicators_));
  } catch (const InputError& error) {
    throw InputError({path}, error.what());
  }
}

std::string Trace::script() const { return script_->path(); }

std::vector<CollectiveUse> Trace::collectives() const {
  std::map<std::tuple<twin::Collective, int, Bytes>, std::int64_t> counts;
  for (int rank = 0; rank < count_; ++rank) {
    ScriptReader reader(script(), rank);
    Words blocks;
    for (Step step; reader.next(step, blocks);) {
      if (step.action != Action::collective || step.has(trait_immediate)) continue;
      const std::vector<int>& members = communicators_[at(step.object)];
      const std::optional<twin::Collective> collective = rules_for(step.family);
      if (!collective || members.front() != rank) continue;
      const Bytes whole =
          blocks.empty() ? step.bytes * members.size() : std::reduce(blocks.begin(), blocks.end());
      ++counts[{*collective, count_of(members),
                collective == twin::Collective::reduce_scatter ? whole : step.bytes}];
    }
  }
  return transformed(counts, [](const auto& entry) {
    const auto& [collective, size, bytes] = entry.first;
    return CollectiveUse{collective, size, bytes, entry.second};
  });
}

}  // namespace mpitwin::trace
