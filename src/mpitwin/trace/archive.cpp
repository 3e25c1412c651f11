#include "mpitwin/trace/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/trace/recorder/log.h"

namespace mpitwin::trace {
namespace {

constexpr OTF2_FlushCallbacks always_flush{[](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                              bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                           nullptr};

std::uint32_t narrow(std::size_t count) { return static_cast<std::uint32_t>(count); }

OTF2_RegionRole role_of(CallFamily family) {
  if (family == family_barrier) return OTF2_REGION_ROLE_BARRIER;
  if (family < family_init) return OTF2_REGION_ROLE_COLL_OTHER;
  if (family >= family_send && family <= family_probe) return OTF2_REGION_ROLE_POINT2POINT;
  if (family >= family_fence && family < family_file) return OTF2_REGION_ROLE_RMA;
  return family == family_file ? OTF2_REGION_ROLE_FILE_IO : OTF2_REGION_ROLE_FUNCTION;
}

}  // namespace

void check_written(OTF2_ErrorCode code) {
  if (code != OTF2_SUCCESS) throw RunError("cannot write the trace: " + otf2_complaint());
}

Archive::Archive(const std::string& directory, const std::string& name,
                 const std::string& description) {
  silence_otf2();
  archive_ =
      OTF2_Archive_Open(directory.c_str(), name.c_str(), OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                        OTF2_UNDEFINED_UINT64, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  check_written(OTF2_Archive_SetFlushCallbacks(archive_, &always_flush, nullptr));
  check_written(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
  check_written(OTF2_Archive_SetCreator(archive_, fmt::format("mpitwin {}", version()).c_str()));
  check_written(OTF2_Archive_SetDescription(archive_, description.c_str()));
  check_written(OTF2_Archive_SetProperty(archive_, version_property,
                                         std::to_string(trace_format_version).c_str(), false));
  check_written(OTF2_Archive_OpenEvtFiles(archive_));
}

Archive::~Archive() {
  if (archive_ != nullptr) OTF2_Archive_Close(archive_);
}

OTF2_EvtWriter* Archive::begin_rank() {
  return events_ = OTF2_Archive_GetEvtWriter(archive_, ranks_.size());
}

void Archive::end_rank(const std::string& host, OTF2_TimeStamp first, OTF2_TimeStamp last) {
  check_written(OTF2_EvtWriter_GetNumberOfEvents(events_, &ranks_.emplace_back(Rank{host}).events));
  check_written(OTF2_Archive_CloseEvtWriter(archive_, events_));
  first_ = std::min(first_, first);
  last_ = std::max(last_, last);
}

std::uint32_t Archive::next_of(Siblings& siblings, std::size_t fresh) const {
  if (std::exchange(siblings.rank, ranks_.size()) != ranks_.size()) siblings.made = 0;
  if (siblings.made == siblings.references.size()) siblings.references.push_back(narrow(fresh));
  return siblings.references[siblings.made++];
}

OTF2_CommRef Archive::next_communicator(const std::vector<std::uint64_t>& members,
                                        OTF2_CommRef parent) {
  // Group 0 lists the locations.
  Group& group = groups_.try_emplace(members, Group{narrow(groups_.size() + 1)}).first->second;
  const OTF2_CommRef made = next_of(group.communicators, communicators_.size());
  if (made == communicators_.size()) communicators_.emplace_back(group.reference, parent);
  return made;
}

OTF2_RmaWinRef Archive::next_window(OTF2_CommRef communicator) {
  const OTF2_RmaWinRef made = next_of(windows_on_[communicator], windows_.size());
  if (made == windows_.size()) windows_.push_back(communicator);
  return made;
}

OTF2_StringRef Archive::string(const std::string& text) {
  const auto [entry, is_new] = strings_.try_emplace(text, narrow(strings_.size()));
  if (is_new)
    check_written(OTF2_GlobalDefWriter_WriteString(definitions_, entry->second, text.c_str()));
  return entry->second;
}

void Archive::define_calls() {
  const OTF2_StringRef nothing = string("");
  check_written(OTF2_GlobalDefWriter_WriteParadigm(definitions_, OTF2_PARADIGM_MPI, string("MPI"),
                                                   OTF2_PARADIGM_CLASS_PROCESS));
  for (OTF2_RegionRef call = 0; call < number_of_calls; ++call) {
    const OTF2_StringRef name = string(call_kinds[call].name);
    check_written(OTF2_GlobalDefWriter_WriteRegion(
        definitions_, call, name, name, nothing, role_of(call_kinds[call].family),
        OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE, nothing, 0, 0));
  }
  for (OTF2_AttributeRef attribute = 0; attribute < attribute_names.size(); ++attribute) {
    check_written(OTF2_GlobalDefWriter_WriteAttribute(
        definitions_, attribute, string(attribute_names[attribute]), nothing, OTF2_TYPE_UINT64));
  }
  check_written(OTF2_GlobalDefWriter_WriteParameter(definitions_, 0, string(block_parameter),
                                                    OTF2_PARAMETER_TYPE_UINT64));
}

void Archive::define_ranks() {
  const OTF2_StringRef machine = string("machine");
  check_written(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, 0, machine, machine,
                                                         OTF2_UNDEFINED_SYSTEM_TREE_NODE));
  const OTF2_StringRef node_class = string("node");
  std::map<std::string, OTF2_SystemTreeNodeRef> nodes;
  for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) {
    const auto [node, is_new] = nodes.try_emplace(ranks_[rank].host, narrow(nodes.size() + 1));
    if (is_new) {
      check_written(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, node->second,
                                                             string(node->first), node_class, 0));
    }
    const OTF2_StringRef name = string(fmt::format("rank {}", rank));
    check_written(OTF2_GlobalDefWriter_WriteLocationGroup(
        definitions_, rank, name, OTF2_LOCATION_GROUP_TYPE_PROCESS, node->second,
        OTF2_UNDEFINED_LOCATION_GROUP));
    // ViTE refuses a location with the name and number of its group.
    check_written(OTF2_GlobalDefWriter_WriteLocation(
        definitions_, rank, string(fmt::format("calls of rank {}", rank)),
        OTF2_LOCATION_TYPE_CPU_THREAD, ranks_[rank].events, rank));
  }
}

void Archive::define_communicators() {
  std::vector<std::uint64_t> locations(ranks_.size());
  std::iota(locations.begin(), locations.end(), 0);
  std::vector<const std::vector<std::uint64_t>*> groups(groups_.size() + 1, &locations);
  for (const auto& [members, group] : groups_) groups[group.reference] = &members;
  for (OTF2_GroupRef group = 0; group < groups.size(); ++group) {
    check_written(OTF2_GlobalDefWriter_WriteGroup(
        definitions_, group, string(""),
        group == 0 ? OTF2_GROUP_TYPE_COMM_LOCATIONS : OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
        OTF2_GROUP_FLAG_NONE, narrow(groups[group]->size()), groups[group]->data()));
  }
  for (OTF2_CommRef made = 0; made < communicators_.size(); ++made) {
    check_written(OTF2_GlobalDefWriter_WriteComm(
        definitions_, made,
        string(made == 0 ? "MPI_COMM_WORLD" : fmt::format("communicator {}", made)),
        communicators_[made].first, communicators_[made].second,
        OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS));
  }
  for (OTF2_RmaWinRef made = 0; made < windows_.size(); ++made) {
    check_written(
        OTF2_GlobalDefWriter_WriteRmaWin(definitions_, made, string(fmt::format("window {}", made)),
                                         windows_[made], OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS));
  }
}

void Archive::close() {
  check_written(OTF2_Archive_CloseEvtFiles(archive_));
  // The longest definition lists every rank.
  check_written(OTF2_Archive_SetDefChunkSize(
      archive_, std::max<std::uint64_t>(OTF2_CHUNK_SIZE_MIN, 10 * ranks_.size())));
  check_written(OTF2_Archive_OpenDefFiles(archive_));
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank)
    check_written(OTF2_Archive_CloseDefWriter(archive_, OTF2_Archive_GetDefWriter(archive_, rank)));
  check_written(OTF2_Archive_CloseDefFiles(archive_));

  definitions_ = OTF2_Archive_GetGlobalDefWriter(archive_);
  check_written(OTF2_GlobalDefWriter_WriteClockProperties(definitions_, 1'000'000'000, first_,
                                                          last_ - first_ + 1, first_));
  define_calls();
  define_ranks();
  define_communicators();
  check_written(OTF2_Archive_Close(std::exchange(archive_, nullptr)));
}

}  // namespace mpitwin::trace
