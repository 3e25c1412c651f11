#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/analysis/calibrate/links/groups.hpp"
#include "mpitwin/topology/assumed.hpp"

namespace mpitwin::calibrate {
namespace {

/// A throughput within this share of what was offered did not reach the link's limit.
constexpr double kept_up = 0.93;

class BandwidthFitter {
  using SwitchId = topology::SwitchId;

 public:
  BandwidthFitter(GroupedTree& grouped, const Evidence& evidence,
                  std::optional<double> oversubscription)
      : grouped_(grouped),
        tree_(grouped.tree),
        hierarchy_(grouped.hierarchy),
        evidence_(evidence),
        oversubscription_(oversubscription),
        offered_(at(hierarchy_.switch_count())) {
    for (const auto& [id, measured] : evidence.uplinks) {
      if (measured.one_way > 0) throughput_by_make_.emplace(group_above(id).make(), &measured);
    }
  }

  void fit(std::vector<std::string>& notes) {
    fit_host_links();
    host_bandwidth_below_ = twin::host_bandwidth_below(tree_);
    for (SwitchId id = hierarchy_.switch_count() - 1; id > 0; --id) fit_uplink(id);
    scale_backbones();
    if (oversubscription_ && unmeasured_.empty() && unsaturated_.empty())
      notes.emplace_back("--oversubscription is not used, since no uplink lacks a measurement");
    for (const auto& [taken, count] : unmeasured_) {
      notes.push_back(
          fmt::format("the capacity of {} uplinks was not measured (kernel saturation); they {}",
                      count, taken));
    }
    for (const auto& [taken, count] : unsaturated_) {
      notes.push_back(
          fmt::format("too few hosts took part to saturate {} uplinks; they {}", count, taken));
    }
  }

 private:
  const LinkGroup& group_above(SwitchId id) const {
    return *grouped_.group_of.at(grouped_.uplink(id));
  }

  static void fit_sharing(topology::Link& link, const Throughput& measured) {
    if (measured.one_way == 0 || measured.duplex == 0) return;
    const bool shares = measured.duplex < 1.25 * measured.one_way;
    link.sharing = shares ? topology::Sharing::shared : topology::Sharing::split_duplex;
  }

  void fit_host_links() {
    // Where a pair met at a group's own switch, no uplink above can have held it back.
    std::set<SwitchId> meetings;
    for (const MeasuredRoute& route : grouped_.routes)
      meetings.insert(hierarchy_.lowest_common_switch(route.from, route.to));
    const auto is_measured_directly = [&meetings](const LinkGroup& group) {
      return group.carried > 0 && meetings.contains(group.above);
    };
    StandIns direct;
    for (const auto& [place, group] : grouped_.groups) {
      if (is_measured_directly(group)) direct.add(group);
    }

    const topology::LinkId first_link = tree_.host(grouped_.routes[0].from).uplinks[0];
    const LinkGroup& first = *grouped_.group_of.at(first_link);
    // Several ranks together may get more out of a link than one pair does.
    const double together = evidence_.host_link.one_way / first.carried;
    const double headroom = together > 1.1 ? together : 1;
    if (!has_assumed_bandwidth(tree_, tree_.link(first_link)))
      scale_ = headroom * first.carried / first.stated.bandwidth;
    for (const topology::Host& host : tree_.hosts()) {
      const LinkGroup& group = *grouped_.group_of.at(host.uplinks[0]);
      const LinkGroup* basis = is_measured_directly(group) ? &group : direct.most_like(group);
      if (basis == nullptr) basis = group.carried > 0 ? &group : &first;
      topology::Link& link = tree_.link(host.uplinks[0]);
      link.bandwidth =
          std::max(headroom * basis->carried * group.stated.bandwidth / basis->stated.bandwidth,
                   group.carried);
      fit_sharing(link, evidence_.host_link);
      if (group.carried == 0 && group.make() != basis->make()) {
        grouped_.unmeasured.bandwidths.insert(host.uplinks[0]);
        grouped_.unmeasured.latencies.insert(host.uplinks[0]);
      }
    }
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
      const double capacity = tree_.link(grouped_.uplink(child)).bandwidth;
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
    const auto alike = throughput_by_make_.find(group_above(id).make());
    return alike == throughput_by_make_.end() ? nullptr : alike->second;
  }

  /// Gives an uplink the capacity that stands in for a measurement, and says what that is.
  std::string assume_capacity(SwitchId id, const Offer& offer) {
    topology::Link& link = tree_.link(grouped_.uplink(id));
    if (oversubscription_) {
      link.bandwidth = host_bandwidth_below_[at(id)] / *oversubscription_;
      return fmt::format("are oversubscribed {:g}:1, as given", *oversubscription_);
    }
    if (has_assumed_bandwidth(tree_, link)) {
      link.bandwidth = offer.total;
      return "are taken to carry all their hosts at once (1:1); if they do not, give "
             "--oversubscription";
    }
    link.bandwidth = scale_ * group_above(id).stated.bandwidth;
    return scale_ == 1 ? "keep the topology's values"
                       : "keep the topology's proportion to the host links";
  }

  void fit_uplink(SwitchId id) {
    const Offer offer = offered_[at(id)] = offer_to(id);
    const LinkGroup& group = group_above(id);
    topology::Link& link = tree_.link(grouped_.uplink(id));
    const std::string taken = assume_capacity(id, offer);
    if (offer.hosts == 0) link.bandwidth = group.stated.bandwidth;

    const Throughput* measured = throughput_of(id);
    const double pair_rate = std::min(offer.one_flow, grouped_.routes[0].values.bandwidth);
    if (measured != nullptr) {
      const bool saturated =
          measured->one_way < kept_up * std::min(offer.total, measured->flows * pair_rate);
      link.bandwidth = saturated ? measured->one_way : std::max(link.bandwidth, measured->one_way);
      if (saturated) link.sharing = topology::Sharing::split_duplex;
      fit_sharing(link, *measured);
      if (!saturated && measured->flows < offer.hosts) {
        ++unsaturated_[taken];
        grouped_.unmeasured.bandwidths.insert(grouped_.uplink(id));
      }
      // One pair's rate is the more precise measurement of a link that one pair can fill.
      if (group.carried > kept_up * link.bandwidth && group.carried * kept_up < link.bandwidth) {
        link.bandwidth = std::max(link.bandwidth, group.carried);
      }
    } else if (group.carried > 0 && group.carried < kept_up * pair_rate) {
      link.bandwidth = group.carried;
    } else {
      link.bandwidth = std::max(link.bandwidth, group.carried);
      grouped_.unmeasured.bandwidths.insert(grouped_.uplink(id));
      if (offer.hosts > 1 && offer.hosts < hierarchy_.host_count()) ++unmeasured_[taken];
    }
  }

  /// No experiment isolates a backbone. It keeps its stated proportion, unless more went through.
  void scale_backbones() {
    double most = 0;
    for (const MeasuredRoute& route : grouped_.routes)
      most = std::max(most, route.values.bandwidth);
    for (const auto& [id, measured] : evidence_.uplinks)
      most = std::max({most, measured.one_way, measured.duplex});
    for (const topology::Switch& each : tree_.switches()) {
      if (each.backbone == topology::none) continue;
      topology::Link& link = tree_.link(each.backbone);
      link.bandwidth = std::max(link.bandwidth * scale_, most);
      link.latency = 0;
    }
  }

  GroupedTree& grouped_;
  topology::Topology& tree_;
  const topology::Hierarchy& hierarchy_;
  const Evidence& evidence_;
  std::optional<double> oversubscription_;
  std::vector<double> host_bandwidth_below_;
  std::vector<Offer> offered_;
  std::map<LinkGroup::Make, const Throughput*> throughput_by_make_;
  /// A host link's measured bandwidth over its stated one; 1 if the file states none.
  double scale_ = 1;
  /// How many uplinks, by what is assumed of them.
  std::map<std::string, int> unmeasured_;
  std::map<std::string, int> unsaturated_;
};

}  // namespace

void fit_bandwidths(GroupedTree& grouped, const Evidence& evidence,
                    std::optional<double> oversubscription, std::vector<std::string>& notes) {
  BandwidthFitter(grouped, evidence, oversubscription).fit(notes);
}

}  // namespace mpitwin::calibrate
