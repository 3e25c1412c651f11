#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "mpitwin/topology/fabric/fabric.hpp"

namespace mpitwin::topology {
namespace {

/// Finds the leaves of a mesh, and counts the tiers from them. Neither a service host on an upper
/// switch nor a leaf that has no hosts yet may be taken at face value.
class Tiers {
 public:
  explicit Tiers(const Fabric& fabric)
      : switches_at_(fabric.devices.size()),
        hosts_(fabric.devices.size()),
        levels_(fabric.devices.size(), none) {
    for (const Fabric::Cable& cable : fabric.cables) {
      for (const auto& [near, far] :
           {std::pair(cable.from, cable.to), std::pair(cable.to, cable.from)}) {
        if (fabric.is_host(near)) continue;
        if (fabric.is_host(far))
          ++hosts_[at(near)].own;
        else
          switches_at_[at(near)].insert(at(far));
      }
    }
    for (Fabric::Node node = 0; node < count_of(levels_); ++node) {
      if (fabric.is_host(node)) levels_[at(node)] = 0;
    }
    std::map<Switches, int> alike;
    for (std::size_t id = 0; id < hosts_.size(); ++id) alike[switches_at_[id]] += hosts_[id].own;
    for (std::size_t id = 0; id < hosts_.size(); ++id)
      hosts_[id].with_twins = alike[switches_at_[id]];
  }

  std::vector<int> levels() && {
    lower_dead_ends(rise_from(leaves()));
    return std::move(levels_);
  }

 private:
  using Switches = std::set<std::size_t>;

  struct HostCount {
    int own = 0;
    /// With those of the switches that are cabled to the very same switches.
    int with_twins = 0;

    auto operator<=>(const HostCount&) const = default;
  };

  bool joins_fuller_switches(std::size_t id) const {
    return std::ranges::count_if(switches_at_[id],
                                 [&](std::size_t other) { return hosts_[other] > hosts_[id]; }) > 1;
  }

  /// Switches with hosts, less the spines, which join fuller switches, and the cores, which join
  /// fuller pods. A pod is the leaves found so far that share their neighbours.
  std::vector<std::size_t> leaves() const {
    std::vector<std::size_t> candidates;
    for (std::size_t id = 0; id < hosts_.size(); ++id) {
      if (hosts_[id].own > 0 && !joins_fuller_switches(id)) candidates.push_back(id);
    }
    std::ranges::stable_sort(candidates, std::greater(),
                             [this](std::size_t id) { return hosts_[id].with_twins; });

    boost::disjoint_sets_with_storage<> pods(hosts_.size());
    std::vector<int> fullest_below(hosts_.size());
    std::vector<bool> is_leaf(hosts_.size());
    std::vector<std::size_t> found;
    for (const std::size_t id : candidates) {
      Switches fuller_pods;
      for (const std::size_t other : switches_at_[id]) {
        if (!is_leaf[other] && fullest_below[other] > hosts_[id].with_twins)
          fuller_pods.insert(pods.find_set(other));
      }
      if (fuller_pods.size() > 1) continue;
      found.push_back(id);
      is_leaf[id] = true;
      for (const std::size_t other : switches_at_[id]) {
        pods.union_set(id, other);
        fullest_below[other] = std::max(fullest_below[other], hosts_[id].with_twins);
      }
    }
    return found;
  }

  /// Gives each switch its distance from the hosts of `rising`, and returns them from low to high.
  std::vector<std::size_t> rise_from(std::vector<std::size_t> rising) {
    for (const std::size_t leaf : rising) levels_[leaf] = 1;
    for (std::size_t next = 0; next < rising.size(); ++next) {
      const std::size_t id = rising[next];
      for (const std::size_t other : switches_at_[id]) {
        if (levels_[other] != none) continue;
        levels_[other] = levels_[id] + 1;
        rising.push_back(other);
      }
    }
    return rising;
  }

  /// For each switch, whether those below it are apart but for the switches of its own level.
  std::vector<bool> joining_switches(const std::vector<std::size_t>& rising) const {
    std::vector<bool> joins(levels_.size());
    boost::disjoint_sets_with_storage<> parts(levels_.size());
    const auto for_each_below = [this](std::size_t id, const auto& visit) {
      for (const std::size_t other : switches_at_[id]) {
        if (levels_[other] < levels_[id]) visit(other);
      }
    };
    auto merged = rising.begin();
    for (const std::size_t id : rising) {
      for (; levels_[*merged] < levels_[id]; ++merged)
        for_each_below(*merged, [&](std::size_t lower) { parts.union_set(*merged, lower); });
      Switches below;
      for_each_below(id, [&](std::size_t lower) { below.insert(parts.find_set(lower)); });
      joins[id] = below.size() > 1;
    }
    return joins;
  }

  /// A switch that joins nothing and leads no further hangs below its neighbours, and not above.
  void lower_dead_ends(const std::vector<std::size_t>& rising) {
    const std::vector<bool> joins = joining_switches(rising);
    for (auto id = rising.rbegin(); id != rising.rend() && levels_[*id] > 1; ++id) {
      int& level = levels_[*id];
      const auto leads_on = [&](std::size_t other) { return levels_[other] >= level; };
      if (joins[*id] || std::ranges::any_of(switches_at_[*id], leads_on)) continue;
      level = hosts_[*id].own == 0 ? none : std::max(level - 2, 1);
    }
  }

  std::vector<Switches> switches_at_;
  std::vector<HostCount> hosts_;
  std::vector<int> levels_;
};

}  // namespace

std::vector<int> mesh_levels(const Fabric& fabric) { return Tiers(fabric).levels(); }

}  // namespace mpitwin::topology
