#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/analysis/calibrate/links/bottlenecks.hpp"
#include "mpitwin/analysis/calibrate/links/groups.hpp"
#include "mpitwin/topology/assumed.hpp"

namespace mpitwin::calibrate {
namespace {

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
        offered_(at(hierarchy_.switch_count())) {}

  void fit(std::vector<std::string>& notes) {
    fit_host_links();
    find_capacities();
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
          fmt::format("too few hosts took part to saturate {} uplinks, or other links filled "
                      "first, which gives "
                      "a lower bound; they {}",
                      count, taken));
    }
  }

 private:
  const LinkGroup& group_above(SwitchId id) const {
    return *grouped_.group_of.at(grouped_.uplink(id));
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
    headroom_ = together > 1.1 ? together : 1;
    // If the topology says that an uplink held that pair back, hosts' links are that much wider.
    double wider = 1;
    if (!has_assumed_bandwidth(tree_, tree_.link(first_link))) {
      for (const topology::Hop hop : tree_.route(grouped_.routes[0].from, grouped_.routes[0].to)) {
        const topology::Link& link = tree_.link(hop.link);
        if (!is_measured_directly(first) && !has_assumed_bandwidth(tree_, link))
          wider = std::max(wider, first.stated.bandwidth / link.bandwidth);
      }
      scale_ = wider * headroom_ * first.carried / first.stated.bandwidth;
    }
    for (const topology::Host& host : tree_.hosts()) {
      const LinkGroup& group = *grouped_.group_of.at(host.uplinks[0]);
      const LinkGroup* basis = is_measured_directly(group) ? &group : direct.most_like(group);
      const bool is_a_bound = basis == nullptr;
      if (is_a_bound) basis = group.carried > 0 ? &group : &first;
      topology::Link& link = tree_.link(host.uplinks[0]);
      link.bandwidth = std::max((is_a_bound ? wider : 1) * headroom_ * basis->carried *
                                    group.stated.bandwidth / basis->stated.bandwidth,
                                group.carried);
      fit_sharing(link, evidence_.host_link);
      if (is_a_bound) {
        grouped_.unmeasured.bandwidths.insert(host.uplinks[0]);
        grouped_.unmeasured.at_least[host.uplinks[0]] = basis->carried;
      }
      if (group.carried == 0 && group.make() != basis->make()) {
        grouped_.unmeasured.bandwidths.insert(host.uplinks[0]);
        grouped_.unmeasured.latencies.insert(host.uplinks[0]);
      }
    }
  }

  /// What the links below a switch can bring to its uplink.
  struct Offer {
    double total = 0;
    int hosts = 0;
  };

  Offer offer_to(SwitchId id) const {
    Offer offer;
    for (const topology::HostId host : hierarchy_.hosts_at(id)) {
      const topology::Link& link = tree_.link(tree_.host(host).uplinks[0]);
      offer.total += link.bandwidth;
      ++offer.hosts;
    }
    for (const SwitchId child : hierarchy_.children(id)) {
      const double capacity = tree_.link(grouped_.uplink(child)).bandwidth;
      offer.total += std::min(capacity, offered_[at(child)].total);
      offer.hosts += offered_[at(child)].hosts;
    }
    return offer;
  }

  void find_capacities() {
    std::vector<int> suspect_of_link(tree_.links().size(), topology::none);
    std::vector<Suspect> suspects(1);
    std::map<LinkGroup::Make, int> makes;
    for (SwitchId id = 1; id < hierarchy_.switch_count(); ++id) {
      const topology::Link& link = tree_.link(grouped_.uplink(id));
      suspect_of_link[at(grouped_.uplink(id))] = id;
      suspects.push_back({makes.emplace(group_above(id).make(), count_of(makes)).first->second,
                          has_assumed_bandwidth(tree_, link) ? 0 : scale_ * link.bandwidth});
    }
    const auto of_its_hosts = [this](const Trial::Flow& flow) {
      return std::min(tree_.link(tree_.host(flow.from).uplinks[0]).bandwidth,
                      tree_.link(tree_.host(flow.to).uplinks[0]).bandwidth) /
             headroom_;
    };
    capacities_ =
        find_bottlenecks(tree_,
                         with_lone_flows(evidence_.trials, flows_of(grouped_.routes), of_its_hosts),
                         suspect_of_link, suspects)
            .capacities;
    // Earlier releases kept only a test's sum.
    for (const auto& [id, measured] : evidence_.uplinks) {
      if (!evidence_.trials.empty()) break;
      Capacity& found = capacities_[at(id)];
      const double offered = measured.flows * grouped_.routes[0].values.bandwidth;
      found.was_full |=
          measured.flows > 1 && measured.one_way > 0 && measured.one_way < kept_up * offered;
      found.carried = std::max(found.carried, measured.one_way);
    }
    for (SwitchId id = 1; id < hierarchy_.switch_count(); ++id) {
      if (!capacities_[at(id)].was_full) continue;
      double& widest = widest_measured_[group_above(id).make()];
      widest = std::max(widest, capacities_[at(id)].carried);
    }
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
    std::string taken = assume_capacity(id, offer);
    if (offer.hosts == 0) link.bandwidth = group.stated.bandwidth;
    const auto [carried, was_full] = capacities_[at(id)];
    const auto tested = evidence_.uplinks.find(id);
    if (tested != evidence_.uplinks.end()) {
      if (was_full) link.sharing = topology::Sharing::split_duplex;
      fit_sharing(link, tested->second);
    }
    // A sum alone does not show that the links below were not the ones that filled.
    if (was_full && (!evidence_.trials.empty() || carried < kept_up * offer.total)) {
      link.bandwidth = carried;
      return;
    }

    const auto alike = widest_measured_.find(group.make());
    if (alike != widest_measured_.end() && carried < kept_up * alike->second) {
      link.bandwidth = alike->second;
      taken = "are taken to be like those that were measured";
    }
    link.bandwidth = std::max(link.bandwidth, carried);
    link.props[twin::at_least_prop] = fmt::format("{}", carried);
    grouped_.unmeasured.bandwidths.insert(grouped_.uplink(id));
    grouped_.unmeasured.at_least[grouped_.uplink(id)] = carried;
    if (offer.hosts > 1 && offer.hosts < hierarchy_.host_count() && carried < kept_up * offer.total)
      ++(tested == evidence_.uplinks.end() ? unmeasured_ : unsaturated_)[taken];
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
  /// By the switch below the uplink.
  std::vector<Capacity> capacities_;
  std::map<LinkGroup::Make, double> widest_measured_;
  /// What a host's link carries, over what one pair gets.
  double headroom_ = 1;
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
