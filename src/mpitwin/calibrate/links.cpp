#include "mpitwin/calibrate/links.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "mpitwin/topology/hierarchy.hpp"

namespace mpitwin::calibrate {
namespace {

using topology::Hierarchy;
using topology::LinkId;
using topology::SwitchId;

/// A throughput within this share of what was offered did not reach the link's limit.
constexpr double kept_up = 0.93;

/// The links into one switch from children that are alike. One measured pair stands for them all.
struct LinkGroup {
  SwitchId above = topology::none;
  /// Of the children; -1 for hosts.
  int height = 0;
  /// What the topology file says.
  model::RouteValues stated;
  std::optional<double> latency;
  /// The highest rate that a pair reached across it; 0 if none crossed it.
  double carried = 0;
};

class LinkFitter {
 public:
  LinkFitter(topology::Topology& tree, const std::vector<MeasuredRoute>& routes,
             const Evidence& evidence)
      : tree_(tree), hierarchy_(tree), routes_(routes), evidence_(evidence) {
    for (const topology::Host& host : tree.hosts()) join_group(host.uplinks[0], host.parent, -1);
    for (SwitchId id = 1; id < hierarchy_.switch_count(); ++id) {
      join_group(uplink(id), hierarchy_.parent(id), hierarchy_.height(id));
    }
    for (const MeasuredRoute& route : routes) {
      for (LinkGroup* group : groups_on(route)) {
        group->carried = std::max(group->carried, route.values.bandwidth);
      }
    }
  }

  std::vector<std::string> fit() {
    fit_latencies();
    fit_host_links();
    offered_.resize(at(hierarchy_.switch_count()));
    for (SwitchId id = hierarchy_.switch_count() - 1; id > 0; --id) fit_uplink(id);
    scale_backbones();
    return notes();
  }

 private:
  LinkId uplink(SwitchId id) const { return tree_.switch_at(id).uplinks[0]; }

  void join_group(LinkId id, SwitchId above, int height) {
    const topology::Link& link = tree_.link(id);
    const LinkGroup group{above, height, {link.latency, link.bandwidth}};
    group_of_[id] =
        &groups_.try_emplace({above, height, link.latency, link.bandwidth}, group).first->second;
  }

  std::vector<LinkGroup*> groups_on(const MeasuredRoute& route) const {
    std::vector<LinkGroup*> crossed;
    for (const topology::Hop hop : tree_.route(route.from, route.to)) {
      if (group_of_.contains(hop.link)) crossed.push_back(group_of_.at(hop.link));
    }
    return crossed;
  }

  /// The measured group that is most like `group`: at the same height, and best of the same make.
  template <class IsMeasured>
  const LinkGroup* most_alike(const LinkGroup& group, const IsMeasured& is_measured) const {
    const LinkGroup* found = nullptr;
    for (const auto& [key, other] : groups_) {
      if (other.height != group.height || !is_measured(other)) continue;
      if (other.stated == group.stated) return &other;
      if (found == nullptr) found = &other;
    }
    return found;
  }

  /// From the leaves up, so that each level explains only what those below it leave over.
  void fit_latencies() {
    for (int height = 0; height <= hierarchy_.height(Hierarchy::root); ++height) {
      solve_latencies(height);
      for (auto& [key, group] : groups_) {
        if (group.latency || is_crossed_above(group, height)) continue;
        const LinkGroup* alike =
            most_alike(group, [](const LinkGroup& g) { return g.latency.has_value(); });
        if (alike != nullptr) group.latency = alike->latency;
      }
    }
    for (const auto& [id, group] : group_of_) {
      if (!group->latency) guessed_latency_ = true;
      tree_.link(id).latency =
          group->latency.value_or(tree_.latencies_assumed ? 0 : group->stated.latency);
    }
  }

  /// Whether a higher level has yet to measure it as one of its own.
  bool is_crossed_above(const LinkGroup& group, int height) const {
    return group.carried > 0 && hierarchy_.height(group.above) > height;
  }

  /// Kaczmarz's method: each route in turn spreads its error over its unknown links. Where the
  /// routes cannot tell links apart, that leaves them equal.
  void solve_latencies(int height) {
    struct Equation {
      std::vector<LinkGroup*> unknown;
      double sum = 0;
    };
    std::vector<Equation> equations;
    for (const MeasuredRoute& route : routes_) {
      if (hierarchy_.height(hierarchy_.lowest_common_switch(route.from, route.to)) != height)
        continue;
      Equation& equation = equations.emplace_back(Equation{.sum = route.values.latency});
      for (LinkGroup* group : groups_on(route)) {
        equation.sum -= group->latency.value_or(0);
        if (!group->latency) equation.unknown.push_back(group);
      }
    }
    std::map<LinkGroup*, double> values;
    for (int sweep = 0; sweep < 300; ++sweep) {
      for (const Equation& equation : equations) {
        double error = equation.sum;
        double norm = 0;
        for (LinkGroup* group : equation.unknown) {
          error -= values[group];
          norm += static_cast<double>(std::ranges::count(equation.unknown, group));
        }
        for (LinkGroup* group : equation.unknown) values[group] += error / norm;
        for (LinkGroup* group : equation.unknown) values[group] = std::max(values[group], 0.0);
      }
    }
    // SimGrid scales a route's latency, so it must have some.
    for (const auto& [group, value] : values)
      group->latency = std::max(value, group->height < 0 ? 1e-9 : 0);
  }

  static void fit_sharing(topology::Link& link, const Throughput& measured) {
    if (measured.one_way == 0 || measured.duplex == 0) return;
    const bool shares = measured.duplex < 1.25 * measured.one_way;
    link.sharing = shares ? topology::Sharing::shared : topology::Sharing::split_duplex;
  }

  void fit_host_links() {
    const LinkGroup& first = *group_of_.at(tree_.host(routes_[0].from).uplinks[0]);
    // Several ranks together may get more out of a link than one pair does.
    const double together = evidence_.host_link.one_way / first.carried;
    const double headroom = together > 1.1 ? together : 1;
    scale_ = headroom * first.carried / first.stated.bandwidth;
    for (const topology::Host& host : tree_.hosts()) {
      const LinkGroup& group = *group_of_.at(host.uplinks[0]);
      const LinkGroup* basis =
          is_measured_directly(group)
              ? &group
              : most_alike(group, [this](const LinkGroup& g) { return is_measured_directly(g); });
      if (basis == nullptr) basis = group.carried > 0 ? &group : &first;
      topology::Link& link = tree_.link(host.uplinks[0]);
      link.bandwidth =
          std::max(headroom * basis->carried * group.stated.bandwidth / basis->stated.bandwidth,
                   group.carried);
      fit_sharing(link, evidence_.host_link);
    }
  }

  /// Whether a pair met at the group's own switch, so that no uplink above can have held it back.
  bool is_measured_directly(const LinkGroup& group) const {
    return group.carried > 0 && std::ranges::any_of(routes_, [&](const MeasuredRoute& route) {
             return hierarchy_.lowest_common_switch(route.from, route.to) == group.above;
           });
  }

  /// What the links below a switch can bring to its uplink.
  struct Offer {
    double total = 0;
    double one_flow = 0;
    int hosts = 0;
  };

  Offer offer_to(SwitchId id) const {
    Offer offer;
    for (const topology::HostId host : hierarchy_.hosts_at(id)) {
      const topology::Link& link = tree_.link(tree_.host(host).uplinks[0]);
      offer.total += link.bandwidth;
      offer.one_flow = std::max(offer.one_flow, link.bandwidth);
      ++offer.hosts;
    }
    for (const SwitchId child : hierarchy_.children(id)) {
      const double capacity = tree_.link(uplink(child)).bandwidth;
      offer.total += std::min(capacity, offered_[at(child)].total);
      offer.one_flow = std::max(offer.one_flow, std::min(capacity, offered_[at(child)].one_flow));
      offer.hosts += offered_[at(child)].hosts;
    }
    return offer;
  }

  /// The uplink's own saturation experiment, or else a like one's.
  const Throughput* throughput_of(SwitchId id) const {
    const auto own = evidence_.uplinks.find(id);
    if (own != evidence_.uplinks.end() && own->second.one_way > 0) return &own->second;
    for (const auto& [other, measured] : evidence_.uplinks) {
      if (measured.one_way > 0 && hierarchy_.height(other) == hierarchy_.height(id) &&
          group_of_.at(uplink(other))->stated == group_of_.at(uplink(id))->stated) {
        return &measured;
      }
    }
    return nullptr;
  }

  void fit_uplink(SwitchId id) {
    const Offer offer = offered_[at(id)] = offer_to(id);
    const LinkGroup& group = *group_of_.at(uplink(id));
    topology::Link& link = tree_.link(uplink(id));
    link.bandwidth = tree_.bandwidths_assumed ? offer.total : scale_ * group.stated.bandwidth;
    if (offer.hosts == 0) link.bandwidth = group.stated.bandwidth;

    const Throughput* measured = throughput_of(id);
    const double pair_rate = std::min(offer.one_flow, routes_[0].values.bandwidth);
    if (measured != nullptr) {
      const bool saturated =
          measured->one_way < kept_up * std::min(offer.total, measured->flows * pair_rate);
      link.bandwidth = saturated ? measured->one_way : std::max(link.bandwidth, measured->one_way);
      if (saturated) link.sharing = topology::Sharing::split_duplex;
      fit_sharing(link, *measured);
      if (!saturated && measured->flows < offer.hosts) ++unsaturated_;
      // One pair's rate is the more precise measurement of a link that one pair can fill.
      if (group.carried > kept_up * link.bandwidth && group.carried * kept_up < link.bandwidth) {
        link.bandwidth = std::max(link.bandwidth, group.carried);
      }
    } else if (group.carried > 0 && group.carried < kept_up * pair_rate) {
      link.bandwidth = group.carried;
    } else {
      link.bandwidth = std::max(link.bandwidth, group.carried);
      if (offer.hosts > 1 && offer.hosts < hierarchy_.host_count()) ++unmeasured_;
    }
  }

  /// No experiment isolates a backbone. It keeps its stated proportion, unless more went through.
  void scale_backbones() {
    double most = std::ranges::max(routes_, {}, [](const auto& r) {
                    return r.values.bandwidth;
                  }).values.bandwidth;
    for (const auto& [id, measured] : evidence_.uplinks)
      most = std::max({most, measured.one_way, measured.duplex});
    for (const topology::Switch& each : tree_.switches()) {
      if (each.backbone == topology::none) continue;
      topology::Link& link = tree_.link(each.backbone);
      link.bandwidth = std::max(link.bandwidth * scale_, most);
      link.latency = 0;
    }
  }

  std::vector<std::string> notes() const {
    const std::string_view taken = tree_.bandwidths_assumed
                                       ? "are taken to carry all their hosts at once"
                                       : "keep the topology's proportion to the host links";
    std::vector<std::string> notes;
    if (unmeasured_ > 0) {
      notes.push_back(
          fmt::format("the capacity of {} uplinks was not measured (kernel saturation); they {}",
                      unmeasured_, taken));
    }
    if (unsaturated_ > 0) {
      notes.push_back(fmt::format("too few hosts took part to saturate {} uplinks; they {}",
                                  unsaturated_, taken));
    }
    if (guessed_latency_) {
      notes.push_back(fmt::format(
          "no pair was measured across some levels (kernel p2p_model); their links add {}",
          tree_.latencies_assumed ? "no latency" : "the topology's latency"));
    }
    return notes;
  }

  topology::Topology& tree_;
  Hierarchy hierarchy_;
  const std::vector<MeasuredRoute>& routes_;
  const Evidence& evidence_;
  std::map<std::tuple<SwitchId, int, double, double>, LinkGroup> groups_;
  std::map<LinkId, LinkGroup*> group_of_;
  std::vector<Offer> offered_;
  /// A host link's measured bandwidth over its stated one.
  double scale_ = 1;
  int unmeasured_ = 0;
  int unsaturated_ = 0;
  bool guessed_latency_ = false;
};

}  // namespace

std::vector<std::string> fit_links(topology::Topology& tree,
                                   const std::vector<MeasuredRoute>& routes,
                                   const Evidence& evidence) {
  return LinkFitter(tree, routes, evidence).fit();
}

}  // namespace mpitwin::calibrate
