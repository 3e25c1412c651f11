#include "mpitwin/plan/pairs/representatives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "mpitwin/base/random.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::plan {
namespace {

/// Sorts a job's pairs into classes, from a sample of pairs that holds every kind of route.
class PairChooser {
  using HostId = topology::HostId;
  using SwitchId = topology::SwitchId;
  using Hosts = std::vector<HostId>;
  using Cell = std::tuple<int, long, long, std::uint64_t>;

  struct Candidate {
    HostId a = 0;
    HostId b = 0;
    int pair_class = 0;
  };

 public:
  PairChooser(const topology::Topology& platform, const std::vector<HostId>& host_of_rank,
              int spot_checks, std::uint64_t seed, double tolerance)
      : platform_(platform), hierarchy_(platform), spot_checks_(spot_checks), random_(seed) {
    choice_.tolerance = tolerance;
    for (int rank = 0; rank < count_of(host_of_rank); ++rank)
      ranks_on_[host_of_rank[at(rank)]].push_back(rank);
    most_classes_ = std::max<std::size_t>(256, 2 * ranks_on_.size());
    if (!topology::is_wired(platform)) return;
    std::map<std::string, std::size_t> numbers;
    for (const std::string& tier : topology::link_tiers(platform))
      tier_bits_.push_back(std::uint64_t{1}
                           << numbers.emplace(tier, numbers.size()).first->second % 64);
  }

  /// Nothing if this tolerance gives too many classes.
  std::optional<PairChoice> choose() && {
    std::map<SwitchId, Hosts> under;
    for (const auto& [host, ranks] : ranks_on_) {
      if (ranks.size() > 1) consider(topology::none, host, host);
      for (SwitchId id = hierarchy_.leaf_of(host); id != topology::none; id = hierarchy_.parent(id))
        under[id].push_back(host);
    }
    finish_level(topology::none);
    for (const auto& [id, hosts] : under) {
      if (platform_.is_tree())
        sample_tree(id, hosts);
      else
        sample_mesh(id, hosts);
      if (is_too_fine()) return std::nullopt;
      finish_level(id);
    }
    choice_.pairs.insert(choice_.pairs.end(), checks_.begin(), checks_.end());
    return std::move(choice_);
  }

 private:
  /// At a tolerance of 1 only the number of links tells routes apart, and that has to do.
  bool is_too_fine() const {
    return choice_.classes.size() > most_classes_ && choice_.tolerance < 1;
  }

  /// Rounding happens twice, to hosts' ways up and to routes, so each gets half the tolerance.
  Cell cell_of(const topology::RouteKind& kind, std::uint64_t tiers = 0) const {
    if (choice_.tolerance >= 1) return {kind.links, 0, 0, 0};
    const auto step = [this](double value) {
      return std::lround(std::log(std::max(value, 1e-30)) / (choice_.tolerance / 2));
    };
    return {kind.links, step(kind.latency), step(kind.seconds_per_byte), tiers};
  }

  /// Routes of a fabric that cross other tiers are measured apart, so that each tier is determined.
  std::uint64_t tiers_between(HostId a, HostId b) const {
    std::uint64_t tiers = 0;
    if (tier_bits_.empty()) return tiers;
    for (const topology::Hop hop : topology::static_route(platform_, a, b))
      tiers |= tier_bits_[at(hop.link)];
    return tiers;
  }

  /// The host, or the child switch, through which `host` reaches `id`.
  int branch_of(SwitchId id, HostId host) const {
    const SwitchId child = id == topology::none ? id : hierarchy_.child_towards(id, host);
    return child == topology::none ? host : -1 - child;
  }

  /// Takes the pair as a candidate if `id` is its lowest common switch.
  bool consider(SwitchId id, HostId a, HostId b) {
    if (id != topology::none && branch_of(id, a) == branch_of(id, b)) return false;
    const topology::RouteKind kind = topology::kind_of_route(platform_, a, b);
    const auto [entry, is_new] =
        class_of_cell_.emplace(cell_of(kind, tiers_between(a, b)), count_of(choice_.classes));
    if (is_new) {
      std::string variant =
          a == b ? "" : fmt::format("{} link{}", kind.links, kind.links == 1 ? "" : "s");
      if (const int nth = ++variants_[variant]; nth > 1)
        variant += fmt::format("{}#{}", a == b ? "" : " ", nth);
      choice_.classes.push_back(
          {a == b ? std::string(twin::Level::on_node) : platform_.switch_at(id).name, variant,
           kind});
      choice_.pairs.push_back(take(id, {a, b, entry->second}));
    } else {
      keep({std::min(a, b), std::max(a, b), entry->second});
    }
    return true;
  }

  /// A fair sample of bounded size.
  void keep(const Candidate& candidate) {
    const std::size_t room = 64 * at(spot_checks_);
    const std::size_t place = random_.below(++offered_);
    if (candidates_.size() < room)
      candidates_.push_back(candidate);
    else if (place < room)
      candidates_[place] = candidate;
  }

  ChosenPair take(SwitchId id, const Candidate& pair) {
    used_hosts_.insert({pair.a, pair.b});
    used_branches_.insert({branch_of(id, pair.a), branch_of(id, pair.b)});
    used_pairs_.insert(std::minmax(pair.a, pair.b));
    return {pair.pair_class, false, ranks_on_[pair.a][0],
            ranks_on_[pair.b][pair.a == pair.b ? 1 : 0]};
  }

  topology::RouteKind way_up(HostId host, SwitchId id) const {
    topology::Route route;
    for (const topology::LinkId link : platform_.host(host).uplinks) route.push_back({link});
    for (SwitchId step = hierarchy_.leaf_of(host); step != id; step = hierarchy_.parent(step)) {
      const topology::Switch& passed = platform_.switch_at(step);
      if (passed.backbone != topology::none) route.push_back({passed.backbone});
      for (const topology::LinkId link : passed.uplinks) route.push_back({link});
    }
    return {count_of(route), platform_.latency(route), 1 / platform_.bandwidth(route)};
  }

  /// A route in a tree is two ways up, so each two kinds of way up give one kind of route.
  void sample_tree(SwitchId id, const Hosts& hosts) {
    std::map<Cell, std::size_t> positions;
    std::vector<Hosts> groups;
    for (const HostId host : hosts) {
      const auto [entry, is_new] = positions.emplace(cell_of(way_up(host, id)), groups.size());
      if (is_new) groups.emplace_back();
      groups[entry->second].push_back(host);
    }
    for (auto one = groups.begin(); one != groups.end() && !is_too_fine(); ++one) {
      for (auto other = one; other != groups.end(); ++other) sample_between(id, *one, *other);
    }
  }

  void sample_between(SwitchId id, const Hosts& one, const Hosts& other) {
    const bool any =
        std::ranges::any_of(other, [&](HostId b) { return consider(id, one[0], b); }) ||
        std::ranges::any_of(one, [&](HostId a) { return consider(id, a, other[0]); });
    const std::size_t draws =
        any ? std::min(64 * at(spot_checks_), 4 * (one.size() * other.size() - 1)) : 0;
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const HostId a = one[random_.below(one.size())];
      consider(id, a, other[random_.below(other.size())]);
    }
  }

  /// Every pair, or in a large regular network those from evenly spread hosts.
  void sample_mesh(SwitchId id, const Hosts& hosts) {
    const std::size_t stride = hosts.size() <= 512 ? 1 : (hosts.size() / 32) | 1;
    for (std::size_t a = 0; a < hosts.size() && !is_too_fine(); a += stride) {
      for (std::size_t b = stride == 1 ? a + 1 : 0; b < hosts.size(); ++b)
        consider(id, hosts[a], hosts[b]);
    }
  }

  void finish_level(SwitchId id) {
    const auto novelty = [&](const Candidate& pair) {
      const auto unused = [](const std::set<int>& used, int a, int b) {
        return 2 - used.count(a) - used.count(b);
      };
      return std::tuple(!used_pairs_.contains({pair.a, pair.b}),
                        unused(used_branches_, branch_of(id, pair.a), branch_of(id, pair.b)),
                        unused(used_hosts_, pair.a, pair.b));
    };
    random_.shuffle(candidates_);
    for (int check = 0; check < spot_checks_ && !candidates_.empty(); ++check) {
      const Candidate& best = *std::ranges::max_element(candidates_, {}, novelty);
      if (used_pairs_.contains({best.a, best.b})) break;
      checks_.push_back(take(id, best));
      checks_.back().is_spot_check = true;
    }
    candidates_.clear();
    offered_ = 0;
    class_of_cell_.clear();
    variants_.clear();
    used_hosts_.clear();
    used_branches_.clear();
    used_pairs_.clear();
  }

  const topology::Topology& platform_;
  topology::Hierarchy hierarchy_;
  int spot_checks_;
  Random random_;
  std::map<HostId, std::vector<int>> ranks_on_;
  std::size_t most_classes_ = 0;
  /// By link.
  std::vector<std::uint64_t> tier_bits_;
  PairChoice choice_;
  std::vector<ChosenPair> checks_;

  // Of the level at hand.
  std::vector<Candidate> candidates_;
  std::size_t offered_ = 0;
  std::map<Cell, int> class_of_cell_;
  std::map<std::string, int> variants_;
  std::set<int> used_hosts_;
  std::set<int> used_branches_;
  std::set<std::pair<HostId, HostId>> used_pairs_;
};

}  // namespace

PairChoice choose_pairs(const topology::Topology& platform,
                        const std::vector<topology::HostId>& host_of_rank, int spot_checks,
                        std::uint64_t seed) {
  for (double tolerance = finest_tolerance;; tolerance *= 2) {
    if (auto choice = PairChooser(platform, host_of_rank, spot_checks, seed, tolerance).choose())
      return std::move(*choice);
  }
}

std::vector<std::vector<int>> rounds_without_sharing(
    const topology::Topology& platform, const std::vector<topology::HostId>& host_of_rank,
    const std::vector<ChosenPair>& pairs) {
  std::vector<std::vector<int>> rounds;
  std::vector<std::set<int>> busy;  // links, and hosts as negative numbers
  for (int position = 0; position < count_of(pairs); ++position) {
    const topology::HostId a = host_of_rank[at(pairs[at(position)].rank_a)];
    const topology::HostId b = host_of_rank[at(pairs[at(position)].rank_b)];
    std::vector<int> needs{-1 - a, -1 - b};
    for (const topology::Route& route :
         {topology::static_route(platform, a, b), topology::static_route(platform, b, a)}) {
      for (const topology::Hop hop : route) {
        if (hop.link != platform.host(a).loopback) needs.push_back(hop.link);
      }
    }
    const auto is_free = [&](const std::set<int>& taken) {
      return std::ranges::none_of(needs, [&](int need) { return taken.contains(need); });
    };
    const auto round = static_cast<std::size_t>(std::ranges::find_if(busy, is_free) - busy.begin());
    busy.resize(std::max(busy.size(), round + 1));
    rounds.resize(busy.size());
    busy[round].insert(needs.begin(), needs.end());
    rounds[round].push_back(position);
  }
  return rounds;
}

MappedJob map_hosts(const std::vector<std::string>& names, const topology::Topology* platform) {
  MappedJob job;
  for (const std::string& name : names) {
    if (platform == nullptr || !platform->find_host(name)) job.unlisted.push_back(name);
  }
  if (job.unlisted.size() < names.size())
    job.platform = job.unlisted.empty() ? *platform : topology::as_tree(*platform);
  for (const std::string& name : names)
    job.hosts.push_back(job.platform.find_host(name).value_or(topology::none));
  if (job.unlisted.empty()) return job;

  const auto add_link = [&job](const std::string& name) {
    return job.platform.add_link(
        {"unlisted:" + name, topology::assumed_link.bandwidth, topology::assumed_link.latency});
  };
  const topology::SwitchId leaf = job.platform.add_switch(
      job.platform.switches().empty()
          ? topology::Switch{"switch"}
          : topology::Switch{"unlisted hosts", topology::Hierarchy::root, {add_link("")}});
  for (std::size_t host = 0; host < names.size(); ++host) {
    if (job.hosts[host] == topology::none)
      job.hosts[host] = job.platform.add_host({names[host], leaf, {add_link(names[host])}});
  }
  return job;
}

}  // namespace mpitwin::plan
