#include "mpitwin/trace/definitions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::trace {
namespace {

/// As stored, in any order.
struct StoredDefinitions {
  struct Group {
    bool has_world_ranks = false;
    std::vector<std::uint64_t> members;
  };
  struct Communicator {
    OTF2_StringRef name = 0;
    std::vector<OTF2_GroupRef> groups;
  };

  std::uint64_t ticks_per_second = 0;
  std::unordered_map<OTF2_StringRef, std::string> strings;
  std::unordered_map<OTF2_RegionRef, OTF2_StringRef> regions;
  std::unordered_map<OTF2_LocationRef, std::uint64_t> events;
  std::vector<OTF2_LocationRef> locations;
  std::unordered_map<OTF2_GroupRef, Group> groups;
  std::map<OTF2_CommRef, Communicator> communicators;
  std::unordered_map<OTF2_RmaWinRef, OTF2_CommRef> windows;

  void clock(std::uint64_t ticks, std::uint64_t, std::uint64_t, std::uint64_t) {
    ticks_per_second = ticks;
  }
  void string(OTF2_StringRef self, const char* text) { strings[self] = text; }
  void region(OTF2_RegionRef self, OTF2_StringRef name, OTF2_StringRef, OTF2_StringRef,
              OTF2_RegionRole, OTF2_Paradigm, OTF2_RegionFlag, OTF2_StringRef, std::uint32_t,
              std::uint32_t) {
    regions[self] = name;
  }
  void location(OTF2_LocationRef self, OTF2_StringRef, OTF2_LocationType, std::uint64_t count,
                OTF2_LocationGroupRef) {
    events[self] = count;
  }
  void group(OTF2_GroupRef self, OTF2_StringRef, OTF2_GroupType type, OTF2_Paradigm paradigm,
             OTF2_GroupFlag flags, std::uint32_t count, const std::uint64_t* members) {
    if (paradigm != OTF2_PARADIGM_MPI) return;
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) return locations.assign(members, members + count);
    groups[self] = {(flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0, {members, members + count}};
  }
  void communicator(OTF2_CommRef self, OTF2_StringRef name, OTF2_GroupRef only, OTF2_CommRef,
                    OTF2_CommFlag) {
    communicators[self] = {name, {only}};
  }
  void intercommunicator(OTF2_CommRef self, OTF2_StringRef name, OTF2_GroupRef first,
                         OTF2_GroupRef second, OTF2_CommRef, OTF2_CommFlag) {
    communicators[self] = {name, {first, second}};
  }
  void window(OTF2_RmaWinRef self, OTF2_StringRef, OTF2_CommRef on, OTF2_RmaWinFlag) {
    windows[self] = on;
  }
};

template <auto keep, class... Fields>
OTF2_CallbackCode store(void* stored, Fields... fields) {
  (static_cast<StoredDefinitions*>(stored)->*keep)(fields...);
  return OTF2_CALLBACK_SUCCESS;
}

StoredDefinitions stored_definitions(OTF2_Reader* reader, const std::string& path) {
  using Stored = StoredDefinitions;
  const auto table =
      owned<OTF2_GlobalDefReaderCallbacks_Delete>(OTF2_GlobalDefReaderCallbacks_New());
  OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(table.get(), store<&Stored::clock>);
  OTF2_GlobalDefReaderCallbacks_SetStringCallback(table.get(), store<&Stored::string>);
  OTF2_GlobalDefReaderCallbacks_SetRegionCallback(table.get(), store<&Stored::region>);
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(table.get(), store<&Stored::location>);
  OTF2_GlobalDefReaderCallbacks_SetGroupCallback(table.get(), store<&Stored::group>);
  OTF2_GlobalDefReaderCallbacks_SetCommCallback(table.get(), store<&Stored::communicator>);
  OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(table.get(),
                                                     store<&Stored::intercommunicator>);
  OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(table.get(), store<&Stored::window>);

  const std::filesystem::path file = anchor_of(path).replace_extension(".def");
  Stored stored;
  std::uint64_t read = 0;
  OTF2_GlobalDefReader* const source =
      is_whole(file) ? OTF2_Reader_GetGlobalDefReader(reader) : nullptr;
  if (source == nullptr ||
      OTF2_Reader_RegisterGlobalDefCallbacks(reader, source, table.get(), &stored) !=
          OTF2_SUCCESS ||
      OTF2_Reader_ReadAllGlobalDefinitions(reader, source, &read) != OTF2_SUCCESS)
    throw InputError({file}, "the trace's definitions are missing, cut short or corrupt");
  OTF2_Reader_CloseGlobalDefReader(reader, source);
  return stored;
}

/// Fortran's calls go by names such as "mpi_send_".
std::string plain_call_name(std::string_view name) {
  std::string plain = lower_case(name);
  while (plain.ends_with('_')) plain.pop_back();
  if (plain.ends_with("_c")) plain.resize(plain.size() - 2);
  return plain;
}

void define_communicators(StoredDefinitions& stored, Definitions& job, const std::string& path) {
  std::vector<int>& world = job.members.emplace_back(job.ranks.size());
  std::iota(world.begin(), world.end(), 0);
  for (const auto& [reference, communicator] : stored.communicators) {
    if (!stored.groups.contains(communicator.groups.front())) continue;  // it is not MPI's
    Definitions::Communicator known{count_of(job.members)};
    std::vector<int> members;
    for (const OTF2_GroupRef group : communicator.groups) {
      if (!members.empty()) known.second_group = count_of(members);
      known.has_world_ranks = stored.groups[group].has_world_ranks;
      for (const std::uint64_t rank : stored.groups[group].members) {
        if (rank >= job.ranks.size()) {
          throw InputError({path}, fmt::format("communicator {} has rank {}, of {} ranks",
                                               reference, rank, job.ranks.size()));
        }
        members.push_back(static_cast<int>(rank));
      }
    }
    if (stored.strings[communicator.name] == "MPI_COMM_WORLD" && members == job.members.front()) {
      known.number = 0;
    } else {
      job.members.push_back(std::move(members));
    }
    job.communicators[reference] = known;
  }
}

void read_origin(OTF2_Reader* reader, Definitions& job, const std::string& path) {
  char* text = nullptr;
  if (OTF2_Reader_GetCreator(reader, &text) == OTF2_SUCCESS && text != nullptr)
    job.counts_every_copy = std::string_view(text).starts_with("Score-P");
  std::free(std::exchange(text, nullptr));
  job.is_ours = OTF2_Reader_GetProperty(reader, version_property, &text) == OTF2_SUCCESS;
  otf2_complaint();
  if (!job.is_ours) return;
  const bool is_known = parse_count(text, trace_format_version).has_value();
  std::free(text);
  if (!is_known) throw InputError({path}, "the trace is from a newer mpitwin; upgrade this one");
}

}  // namespace

Definitions read_definitions(OTF2_Reader* reader, const std::string& path) {
  Definitions job;
  read_origin(reader, job, path);
  StoredDefinitions stored = stored_definitions(reader, path);
  if (stored.locations.empty() || stored.ticks_per_second == 0)
    throw InputError({path}, "the trace defines no MPI ranks, or no clock");
  if (stored.locations.size() > at(limits::ranks))
    throw InputError({path}, fmt::format("the trace has more than {} ranks", limits::ranks));
  job.seconds_per_tick = 1 / static_cast<double>(stored.ticks_per_second);
  for (const OTF2_LocationRef location : stored.locations)
    job.ranks.push_back({location, stored.events[location]});

  std::unordered_map<std::string, CallNumber> calls;
  for (int call = 0; call < number_of_calls; ++call)
    calls[plain_call_name(call_kinds[call].name)] = static_cast<CallNumber>(call);
  for (const auto& [region, name] : stored.regions) {
    const auto call = calls.find(plain_call_name(stored.strings[name]));
    if (call != calls.end()) job.calls[region] = call->second;
  }
  define_communicators(stored, job, path);
  job.windows = std::move(stored.windows);
  return job;
}

}  // namespace mpitwin::trace
