#include "mpitwin/plan/collectives/shared_flows.hpp"

#include <algorithm>
#include <limits>

namespace mpitwin::plan::collectives {
namespace {

double weight_of_one(const SharedFlows::Connection& connection) {
  return connection.values.latency > 0 ? 1 / connection.values.latency : 1;
}

}  // namespace

SharedFlows::SharedFlows(const topology::Topology& platform) : platform_(platform) {
  for (const topology::Link& link : platform.links())
    lanes_.insert(lanes_.end(), 2, {link.bandwidth});
}

SharedFlows::Connection& SharedFlows::between(topology::HostId from, topology::HostId to) {
  const auto [entry, is_new] = connections_.try_emplace(at(from) << 32U | at(to));
  Connection& connection = entry->second;
  if (!is_new) return connection;
  const topology::Route route = platform_.route(from, to);
  connection.values = {platform_.latency(route), platform_.bandwidth(route)};
  for (const topology::Hop hop : route) {
    const std::size_t lane = 2 * at(hop.link) + (hop.down ? 1 : 0);
    connection.links.push_back({&lanes_[lane], lanes_[lane].bandwidth});
    if (platform_.link(hop.link).sharing != topology::Sharing::fat_pipe)
      connection.lanes.push_back(lane);
  }
  return connection;
}

void SharedFlows::start(Connection& connection, int message, double copies, double transfer) {
  if (connection.flows.empty()) {
    active_.push_back(&connection);
    connection.served = connection.copies = 0;
  }
  connection.flows.push(
      {connection.served + transfer * connection.values.bandwidth, message, copies});
  connection.copies += copies;
  has_changed_ = true;
}

/// Progressive filling. After a few bottlenecks the rest get what their narrowest lane offers,
/// which leaves little unused and bounds the time.
void SharedFlows::share() {
  for (const Connection* connection : active_) {
    for (const std::size_t lane : connection->lanes)
      lanes_[lane] = {lanes_[lane].bandwidth, lanes_[lane].bandwidth, 0};
  }
  for (const Connection* connection : active_) {
    for (const std::size_t lane : connection->lanes)
      lanes_[lane].weight += connection->copies * weight_of_one(*connection);
  }
  constexpr int most_bottlenecks = 6;
  auto open = active_.begin();
  for (int turn = 0; turn < most_bottlenecks && open != active_.end(); ++turn) {
    double least = std::numeric_limits<double>::infinity();
    for (auto each = open; each != active_.end(); ++each) {
      Connection& connection = **each;
      const double weight = weight_of_one(connection);
      connection.rate = connection.values.bandwidth;
      for (const std::size_t lane : connection.lanes)
        connection.rate =
            std::min(connection.rate, weight * lanes_[lane].left / lanes_[lane].weight);
      least = std::min(least, connection.rate / weight);
    }
    const auto settled = open;
    open = std::partition(open, active_.end(), [least](const Connection* connection) {
      return connection->rate / weight_of_one(*connection) <= 1.001 * least;
    });
    for (auto each = settled; each != open; ++each) {
      for (const std::size_t lane : (*each)->lanes) {
        lanes_[lane].left -= (*each)->copies * (*each)->rate;
        lanes_[lane].weight -= (*each)->copies * weight_of_one(**each);
      }
    }
  }
  has_changed_ = false;
}

double SharedFlows::until_next_end() {
  if (has_changed_) share();
  double soonest = std::numeric_limits<double>::infinity();
  for (const Connection* connection : active_)
    soonest =
        std::min(soonest, (connection->flows.top().end - connection->served) / connection->rate);
  return soonest;
}

void SharedFlows::advance(double seconds, std::vector<int>& ended) {
  constexpr double clock_precision = 1e-10;
  std::erase_if(active_, [&](Connection* connection) {
    connection->served += seconds * connection->rate;
    const double reached = connection->served * (1 + 1e-12) + clock_precision * connection->rate;
    for (auto& flows = connection->flows; !flows.empty() && flows.top().end <= reached;
         flows.pop()) {
      ended.push_back(flows.top().message);
      connection->copies -= flows.top().copies;
      has_changed_ = true;
    }
    return connection->flows.empty();
  });
}

}  // namespace mpitwin::plan::collectives
