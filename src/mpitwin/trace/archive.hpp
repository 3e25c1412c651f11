#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

#include "mpitwin/trace/otf2.hpp"

namespace mpitwin::trace {

/// An OTF2 archive being written, rank after rank. A region's number is its call's. Everything
/// throws RunError if the library fails.
class Archive {
 public:
  Archive(const std::string& directory, const std::string& name, const std::string& description);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  OTF2_EvtWriter* begin_rank();
  void end_rank(const std::string& host, OTF2_TimeStamp first, OTF2_TimeStamp last);

  /// For the rank being written. Ranks make the communicators of one group in the same order, as
  /// they do the windows of one communicator, and that order tells which are the same.
  OTF2_CommRef next_communicator(const std::vector<std::uint64_t>& members, OTF2_CommRef parent);
  OTF2_RmaWinRef next_window(OTF2_CommRef communicator);

  void close();

 private:
  /// Those of all ranks so far, and how many of them the present rank has made.
  struct Siblings {
    std::vector<std::uint32_t> references;
    std::size_t rank = 0;
    std::size_t made = 0;
  };
  struct Group {
    OTF2_GroupRef reference = 0;
    Siblings communicators;
  };
  struct Rank {
    std::string host;
    std::uint64_t events = 0;
  };

  /// `fresh` if no other rank has made it.
  std::uint32_t next_of(Siblings& siblings, std::size_t fresh) const;
  OTF2_StringRef string(const std::string& text);
  void define_calls();
  void define_ranks();
  void define_communicators();

  OTF2_Archive* archive_;
  OTF2_EvtWriter* events_ = nullptr;
  OTF2_GlobalDefWriter* definitions_ = nullptr;
  std::map<std::string, OTF2_StringRef> strings_;
  std::vector<Rank> ranks_;
  std::map<std::vector<std::uint64_t>, Group> groups_;
  /// Each one's group and parent.
  std::vector<std::pair<OTF2_GroupRef, OTF2_CommRef>> communicators_;
  std::map<OTF2_CommRef, Siblings> windows_on_;
  std::vector<OTF2_CommRef> windows_;
  OTF2_TimeStamp first_ = std::numeric_limits<OTF2_TimeStamp>::max();
  OTF2_TimeStamp last_ = 0;
};

void check_written(OTF2_ErrorCode code);

}  // namespace mpitwin::trace
