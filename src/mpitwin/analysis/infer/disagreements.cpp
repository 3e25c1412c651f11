#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "mpitwin/analysis/diagnose/faults/miscabling.hpp"
#include "mpitwin/analysis/infer/infer.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/hierarchy.hpp"

namespace mpitwin::infer {
namespace {

class ClaimChecker {
  using SwitchId = topology::SwitchId;
  /// Positions in the times, ascending.
  using Group = std::vector<int>;

 public:
  ClaimChecker(const PairTimes& times, const Inference& inferred, const topology::Topology& claimed)
      : times_(times), inferred_(inferred), claimed_(claimed), hierarchy_(claimed) {
    for (const std::string& name : times.hosts()) claimed_id_.push_back(claimed.host_named(name));
  }

  Disagreements run() && {
    find_misplaced();
    compare_groups();
    return std::move(found_);
  }

 private:
  void find_misplaced() {
    diagnose::Rows rows(at(times_.size()));
    for (int host = 0; host < times_.size(); ++host) {
      for (int other = 0; other < times_.size(); ++other) {
        if (other != host)
          rows[at(host)].push_back({other, {static_cast<float>(times_(host, other))}});
      }
    }
    const diagnose::Fabric fabric = diagnose::fabric_of(claimed_, times_.hosts());
    for (const diagnose::Stray& stray : find_strays(fabric, rows)) {
      misplaced_.insert(stray.host);
      found_.contradictions.push_back(fmt::format(
          "{} is listed under {}, but takes {} to its hosts and {} to those of {}",
          fabric[stray.host].name, fabric[fabric.parent(stray.host)].name,
          format_seconds(stray.time_at_home), format_seconds(stray.time), fabric[stray.to].name));
    }
  }

  /// For each uplink, the smaller of the two groups of hosts that it separates: that does not
  /// depend on which switch is the root.
  std::map<Group, SwitchId> cuts_of(const topology::Hierarchy& hierarchy, bool is_claimed) const {
    std::map<Group, SwitchId> cuts;
    for (SwitchId id = 1; id < hierarchy.switch_count(); ++id) {
      Group inside;
      Group outside;
      for (int host = 0; host < times_.size(); ++host) {
        if (misplaced_.contains(host)) continue;
        (hierarchy.is_under(is_claimed ? claimed_id_[at(host)] : host, id) ? inside : outside)
            .push_back(host);
      }
      if (std::pair(outside.size(), outside) < std::pair(inside.size(), inside)) inside = outside;
      if (inside.size() > 1) cuts.emplace(inside, id);
    }
    return cuts;
  }

  /// "n1, n2 (under rack-0) and n7 (under rack-1)"
  std::string describe(const Group& group) const {
    constexpr std::size_t most_named = 4;
    std::map<SwitchId, std::vector<std::string>> by_leaf;
    for (const int host : group)
      by_leaf[hierarchy_.leaf_of(claimed_id_[at(host)])].push_back(times_.hosts()[at(host)]);
    std::vector<std::string> parts;
    for (auto& [leaf, names] : by_leaf) {
      const std::size_t count = names.size();
      names.resize(std::min(count, most_named));
      parts.push_back(
          fmt::format("{}{} (under {})", join(names, ", "),
                      count > most_named ? fmt::format(" and {} more", count - most_named) : "",
                      claimed_.switch_at(leaf).name));
    }
    return join(parts, " and ");
  }

  void compare_groups() {
    const auto claimed = cuts_of(hierarchy_, true);
    const auto measured = cuts_of(topology::Hierarchy(inferred_.tree), false);
    for (const auto& [group, id] : measured) {
      if (!claimed.contains(group))
        found_.contradictions.push_back(describe(group) +
                                        " are near each other, but have no switch to themselves");
    }
    for (const auto& [group, id] : claimed) {
      if (!measured.contains(group)) found_.unseen.push_back(claimed_.switch_at(id).name);
    }
  }

  const PairTimes& times_;
  const Inference& inferred_;
  const topology::Topology& claimed_;
  topology::Hierarchy hierarchy_;
  std::vector<topology::HostId> claimed_id_;
  std::set<int> misplaced_;
  Disagreements found_;
};

}  // namespace

Disagreements disagreements(const PairTimes& times, const Inference& inferred,
                            const topology::Topology& claimed) {
  return ClaimChecker(times, inferred, claimed).run();
}

}  // namespace mpitwin::infer
