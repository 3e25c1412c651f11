#pragma once

#include <optional>
#include <vector>

#include "mpitwin/plan/collectives/algorithms.hpp"
#include "mpitwin/plan/playback/script.hpp"

namespace mpitwin::plan::collectives {

/// A twin's MPI library as one job meets it: from a benchmark's call to its messages.
class Library {
 public:
  /// `hosts` has the host of each rank.
  Library(const twin::Twin& twin, const std::vector<topology::HostId>& hosts, int root = 0);

  twin::Demand demand(Bytes bytes) const {
    return {by_node_.size(), bytes, by_node_.size_of(by_node_.fullest_node())};
  }
  int nodes() const { return by_node_.nodes(); }

  /// What runs if the library wants that.
  twin::Choice suited(twin::Collective collective, Bytes bytes, const twin::Choice& wanted) const;

  playback::Pattern pattern_by(const twin::Decision& decision, twin::Collective collective,
                               Bytes bytes) const;
  /// As the library decides, unless it is `forced`.
  playback::Pattern pattern(twin::Collective collective, Bytes bytes,
                            std::optional<twin::Choice> forced = {}) const;

 private:
  Call call_for(twin::Collective collective, Bytes bytes, bool by_node) const;

  /// Only what chooses algorithms.
  twin::Twin rules_;
  Seating by_node_;
  int root_;
};

}  // namespace mpitwin::plan::collectives
