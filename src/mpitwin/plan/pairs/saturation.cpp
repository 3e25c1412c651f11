#include "mpitwin/plan/pairs/saturation.hpp"

#include <algorithm>
#include <map>

#include "mpitwin/topology/hierarchy.hpp"

namespace mpitwin::plan {
namespace {

class SaturationPlanner {
 public:
  SaturationPlanner(const topology::Topology& platform,
                    const std::vector<topology::HostId>& host_of_rank)
      : platform_(platform), hierarchy_(platform), host_of_rank_(host_of_rank) {
    std::map<topology::HostId, int> ranks_on;
    std::map<topology::SwitchId, int> hosts_on;
    for (const topology::HostId host : host_of_rank) {
      const int slot = ranks_on[host]++;
      seats_.push_back({slot, slot == 0 ? hosts_on[hierarchy_.leaf_of(host)]++ : 0});
    }
  }

  std::vector<SaturationTest> tests() {
    add_memory_test();
    add_host_tests();
    for (topology::SwitchId id = 1; id < hierarchy_.switch_count(); ++id) add_uplink_tests(id);
    return std::move(tests_);
  }

 private:
  /// A rank's turn on its host and, for the first of a host, that host's turn on its leaf switch.
  struct Seat {
    int on_host = 0;
    int on_leaf = 0;
  };

  /// Each rank of the first host copies to the next.
  void add_memory_test() {
    std::vector<int> inside;
    for (int rank = 0; rank < count_of(seats_); ++rank) {
      if (host_of_rank_[at(rank)] == host_of_rank_.front()) inside.push_back(rank);
    }
    if (inside.size() < 2) return;
    SaturationTest& test = tests_.emplace_back(SaturationTest{"memory", "on_node"});
    for (std::size_t i = 0; i < inside.size(); ++i)
      test.flows.push_back({inside[i], inside[(i + 1) % inside.size()]});
  }

  /// The nearest partners keep other links out of the way.
  void add_host_tests() {
    const topology::HostId host = host_of_rank_.front();
    std::vector<int> inside;
    std::vector<int> outside;
    for (int rank = 0; rank < count_of(seats_); ++rank) {
      (host_of_rank_[at(rank)] == host ? inside : outside).push_back(rank);
    }
    std::ranges::stable_sort(outside, {}, [&](int rank) {
      const auto meeting = hierarchy_.lowest_common_switch(host, host_of_rank_[at(rank)]);
      return std::pair(-hierarchy_.depth(meeting), seats_[at(rank)].on_host);
    });
    constexpr std::size_t enough_flows = 8;
    inside.resize(std::min(inside.size(), enough_flows));
    // Partners further away would add an uplink to the way back.
    const auto meets = [&](int rank) {
      return hierarchy_.lowest_common_switch(host, host_of_rank_[at(rank)]);
    };
    if (!outside.empty()) {
      std::erase_if(outside,
                    [&, nearest = meets(outside[0])](int rank) { return meets(rank) != nearest; });
    }
    add("host", "off_node", inside, outside);
  }

  /// One rank a host, from each leaf switch in turn, so that no other uplink fills first.
  void add_uplink_tests(topology::SwitchId id) {
    std::vector<int> inside;
    std::vector<int> outside;
    for (int rank = 0; rank < count_of(seats_); ++rank) {
      if (seats_[at(rank)].on_host > 0) continue;
      (hierarchy_.is_under(host_of_rank_[at(rank)], id) ? inside : outside).push_back(rank);
    }
    if (inside.empty()) return;
    const auto turn = [this](int rank) { return seats_[at(rank)].on_leaf; };
    std::ranges::stable_sort(inside, {}, turn);
    std::ranges::stable_sort(outside, {}, [&](int rank) {
      const auto meeting =
          hierarchy_.lowest_common_switch(host_of_rank_[at(inside[0])], host_of_rank_[at(rank)]);
      return std::pair(-hierarchy_.depth(meeting), turn(rank));
    });
    add("uplink", platform_.switch_at(id).name, inside, outside);
  }

  void add(const std::string& variant, const std::string& level, const std::vector<int>& inside,
           const std::vector<int>& outside) {
    const std::size_t count = std::min(inside.size(), outside.size());
    if (count == 0) return;
    SaturationTest test{variant, level};
    for (std::size_t i = 0; i < count; ++i) test.flows.push_back({inside[i], outside[i]});
    tests_.push_back(test);

    if (outside.size() < 2) return;
    test.variant += "_duplex";
    const std::size_t partners = std::max<std::size_t>(count, 2);
    for (std::size_t i = 0; i < count; ++i)
      test.flows.push_back({outside[(i + 1) % partners], inside[i]});
    tests_.push_back(std::move(test));
  }

  const topology::Topology& platform_;
  topology::Hierarchy hierarchy_;
  const std::vector<topology::HostId>& host_of_rank_;
  std::vector<Seat> seats_;
  std::vector<SaturationTest> tests_;
};

double messages_arrived_by(std::span<const double> arrivals, double time) {
  const auto next = std::ranges::upper_bound(arrivals, time);
  const auto whole = static_cast<double>(next - arrivals.begin());
  if (next == arrivals.end()) return whole;
  const double previous = next == arrivals.begin() ? 0 : next[-1];
  return whole + (time - previous) / (*next - previous);
}

}  // namespace

std::vector<SaturationTest> saturation_tests(const topology::Topology& platform,
                                             const std::vector<topology::HostId>& host_of_rank) {
  return SaturationPlanner(platform, host_of_rank).tests();
}

double arrival_rate(std::span<const double> arrivals, double begin, double end) {
  return (messages_arrived_by(arrivals, end) - messages_arrived_by(arrivals, begin)) /
         (end - begin);
}

}  // namespace mpitwin::plan
