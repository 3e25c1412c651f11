#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mpitwin/twin/twin.hpp"

/// What a twin's numbers rest on: the messages behind them, held against what was measured.
namespace mpitwin::twin {

/// The messages behind one number. `twin` and `platform` must outlive it.
class Footprint {
 public:
  /// `rank_hosts` has one name a rank.
  Footprint(const Twin& twin, const topology::Topology& platform,
            const std::vector<std::string>& rank_hosts);

  void add_message(topology::HostId from, topology::HostId to, Bytes bytes);
  /// A message of two ranks that have the network to themselves.
  void add_lone_message(topology::HostId from, topology::HostId to, Bytes bytes);
  /// By its name; any other stands for one that SMPI ran by an algorithm of its own.
  void add_library_collective(std::string_view name);
  /// Something else that nothing measured.
  void assume(std::string what) { seen_.assumed.insert(std::move(what)); }

  /// `fitted` if every message has a size that was measured on its path.
  results::Grounds grounds() const;
  void clear() { seen_ = {}; }

 private:
  /// Flows load a link beyond one pair's rate only if they differ in sender and in receiver.
  struct Load {
    std::set<topology::HostId> senders;
    std::set<topology::HostId> receivers;
    /// The links before it and after it, and what each lot can carry.
    std::set<topology::Hop> beside;
    double inflow = 0;
    double outflow = 0;
  };
  struct Seen {
    std::set<std::string> assumed;
    std::set<std::string> extrapolated;
    bool interpolated = false;
    /// Its collectives were measured, with all that they do within nodes.
    bool covers_nodes = false;
    std::set<topology::HostId> hosts;
    std::map<topology::Hop, Load> loads;
  };

  void cross(topology::HostId from, topology::HostId to, Bytes bytes, const topology::Route& route);

  const Twin& twin_;
  const topology::Topology& platform_;
  LevelMap levels_;
  topology::Hierarchy hierarchy_;
  std::vector<const LinkKind*> kinds_;
  std::vector<int> ranks_on_;
  Seen seen_;
};

using HostPair = std::pair<topology::HostId, topology::HostId>;

/// Gives every series of one launch its grounds. `ping_pongs` are the pairs of that kernel.
void set_grounds(results::Result& launch, const Twin& twin, const topology::Topology& platform,
                 const std::vector<std::string>& rank_hosts,
                 const std::vector<HostPair>& ping_pongs);

}  // namespace mpitwin::twin
